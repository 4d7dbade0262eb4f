package dev.farflow.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.hash.Hashing;
import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A mounted file system, such as a local disk, NFS or Lustre. */
public final class PosixAdapter implements FileSystemAdapter {
    @Override
    public Set<String> schemes() {
        return Set.of(Address.LOCAL);
    }

    @Override
    public Map<Address, Facts> describe(List<Address> addresses) throws IOException {
        Map<Address, Facts> found = new HashMap<>();
        for (Address address : addresses) {
            Path path = Path.of(address.path());
            if (Files.exists(path)) {
                Listing listing = Listing.of(path);
                String stamp = Hashing.sha256()
                        .hashString(listing.entries() + " " + listing.stamps(), UTF_8)
                        .toString();
                found.put(address, new Facts(Files.isDirectory(path), listing.bytes(), stamp, List.of()));
            }
        }
        return found;
    }

    @Override
    public List<String> list(Address directory) throws IOException {
        Path path = Path.of(directory.path());
        if (!Files.isDirectory(path)) {
            return List.of();
        }
        try (Stream<Path> children = Files.list(path)) {
            return children.map(child -> child.getFileName() + (Files.isDirectory(child) ? "/" : ""))
                    .sorted()
                    .toList();
        }
    }

    @Override
    public void download(Address from, Path to) throws IOException {
        if (Files.exists(to, NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(to.toString());
        }
        try {
            Trees.copy(Path.of(from.path()), to);
        } catch (IOException e) {
            Trees.tidyAway(to);
            throw e;
        }
    }

    @Override
    public void upload(Path from, Address to, @Nullable String host) throws IOException {
        Path target = Path.of(to.path());
        Files.createDirectories(
                Path.of(to.parent().path()),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path draft = target.resolveSibling(".farflow-draft-" + UUID.randomUUID());
        Path former = target.resolveSibling(draft.getFileName() + "-former");
        try {
            Trees.copy(from, draft);
            if (Files.exists(target, NOFOLLOW_LINKS) && (Files.isDirectory(draft) || Files.isDirectory(target))) {
                Files.move(target, former, ATOMIC_MOVE);
            }
            Files.move(draft, target, ATOMIC_MOVE);
            Trees.tidyAway(former);
        } finally {
            Trees.tidyAway(draft);
        }
    }

    @Override
    public void delete(Address address) throws IOException {
        Trees.delete(Path.of(address.path()));
    }
}
