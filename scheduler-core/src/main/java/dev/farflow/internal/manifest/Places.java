package dev.farflow.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A hash of where files really lie. A new symbolic link can put a result on top of an input, which a run refuses. */
public final class Places {
    private final Hasher hasher = Hashing.murmur3_128().newHasher();
    private final Set<Path> folders = new HashSet<>();

    private Places() {}

    /** Of these files, and of further paths from the workflow's folder. */
    public static String of(List<FileFact> files, Path folder, List<String> paths) throws IOException {
        Places places = new Places();
        for (FileFact file : files) {
            places.add(Path.of(file.path()));
        }
        for (String path : paths) {
            places.add(folder.resolve(path));
        }
        return places.hasher.hash().toString();
    }

    private void add(Path path) throws IOException {
        Path parent = path.getParent();
        if (parent != null && folders.add(parent)) {
            add(parent);
        }
        if (Files.isSymbolicLink(path) && Files.exists(path)) {
            hasher.putString(path + "\0" + path.toRealPath() + "\0", UTF_8);
        }
    }
}
