package dev.farflow.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import org.jspecify.annotations.Nullable;

/** Works out a tree's version from its pieces. */
final class Digester {
    private final Hasher directory = Hashing.sha256().newHasher();
    private PipelinedHasher content = new PipelinedHasher();
    private @Nullable TreeEntry root;
    private long bytes;

    void add(Piece piece) {
        TreeEntry entry = piece.entry();
        if (root == null) {
            root = entry;
        } else if (entry != null) {
            directory.putBytes(content.hash().asBytes());
            directory.putString(
                    entry.path() + '\0' + entry.kind() + '\0' + entry.mode() + '\0' + entry.target() + '\0', UTF_8);
            content = new PipelinedHasher();
        }
        content.put(piece.data());
        bytes += piece.data().length;
    }

    Version finish() {
        if (root == null) {
            return new Version("", 0, 0);
        }
        HashCode whole = root.kind() == TreeEntry.Kind.FILE
                ? content.hash()
                : directory.putBytes(content.hash().asBytes()).hash();
        return new Version(whole.toString(), bytes, root.mode());
    }
}
