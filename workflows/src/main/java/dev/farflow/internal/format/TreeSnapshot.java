package dev.farflow.internal.format;

import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * The answers that a {@link FileTree} has given. It gives them again, and refuses a question that does not follow from them.
 *
 * @param sizes by path; negative for a file that is absent
 */
record TreeSnapshot(Map<String, List<String>> listings, Map<String, Long> sizes) implements FileTree {
    private static final long ABSENT = -1;

    TreeSnapshot() {
        this(new HashMap<>(), new HashMap<>());
    }

    /** The same tree, whose answers go into this snapshot. */
    FileTree recording(FileTree live) {
        FileTree recorder = new FileTree() {
            @Override
            public List<String> list(String directory) {
                return listings.computeIfAbsent(
                        directory,
                        unused -> live.list(directory).stream().sorted().toList());
            }

            @Override
            public OptionalLong size(String path) {
                sizes.computeIfAbsent(path, unused -> live.size(path).orElse(ABSENT));
                return TreeSnapshot.this.size(path);
            }

            @Override
            public void copy(String path, Path to) {
                live.copy(path, to);
            }

            @Override
            public List<String> hosts(String path) {
                return live.hosts(path);
            }
        };
        recorder.list("");
        return recorder;
    }

    @Override
    public List<String> list(String directory) {
        if (!listings.containsKey(directory) && mayExist(directory)) {
            throw HomeSnapshot.notSent("the list of the files in " + directory);
        }
        return listings.getOrDefault(directory, List.of());
    }

    /** An absolute path that was not asked about counts as absent, since each node reads its own. */
    @Override
    public OptionalLong size(String path) {
        if (!sizes.containsKey(path) && !path.startsWith("/") && mayExist(path)) {
            throw HomeSnapshot.notSent(path);
        }
        long bytes = sizes.getOrDefault(path, ABSENT);
        return bytes == ABSENT ? OptionalLong.empty() : OptionalLong.of(bytes);
    }

    /** False if the nearest directory that was listed has nothing that leads to the path. */
    private boolean mayExist(String path) {
        for (String entry = path;
                !entry.isEmpty() && !entry.equals("/") && !entry.endsWith("../");
                entry = PathText.parent(entry)) {
            String parent = PathText.parent(entry);
            List<String> names = listings.get(parent);
            if (names != null) {
                return Collections.binarySearch(names, entry.substring(parent.length())) >= 0;
            }
        }
        return true;
    }
}
