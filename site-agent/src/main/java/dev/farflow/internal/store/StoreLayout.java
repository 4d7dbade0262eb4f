package dev.farflow.internal.store;

import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.storage.Watchdog;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Where a store keeps what. It serves those who look into a store without opening it, as a run may be using it. */
public final class StoreLayout {
    /** The format's version is in the folder's name, not in a file, so that no crash can leave it half written. */
    private static final String FILES = "files-v1";

    private static final String PACK = "pack-v1";

    private StoreLayout() {}

    static Path files(Path root) {
        return root.resolve(FILES);
    }

    static Path pack(Path root) {
        return files(root).resolve(PACK);
    }

    /** It is emptied whenever the store is opened. */
    static Path temporary(Path root) {
        return root.resolve("tmp");
    }

    /** Where a store keeps the replica with this key, unless that is in its {@link Pack}. */
    public static Path locate(Path root, String key) {
        return files(root).resolve(key.substring(0, 2)).resolve(key);
    }

    /** The logs that stay on the node: those of a remote node's tasks, and confined ones. */
    public static Path logs(Path root) {
        return root.resolve("logs");
    }

    /** The folders of failed tasks, which the node keeps for {@code farflow shell}. */
    public static Path keptFolders(Path root) {
        return root.resolve("failed");
    }

    /** By key, the size of each of a store's replicas; none if there is no store. */
    public static Map<String, Long> holdings(Path root) throws IOException {
        return Watchdog.call(root.toString(), progress -> {
            Map<String, Long> sizes = new Pack(root, progress).sizes();
            for (Path replica : replicas(root, progress)) {
                try {
                    BasicFileAttributes attributes = Files.readAttributes(replica, BasicFileAttributes.class);
                    sizes.put(
                            replica.getFileName().toString(),
                            attributes.isDirectory() ? Listing.of(replica).bytes() : attributes.size());
                } catch (NoSuchFileException e) {
                    // A dry run may list the store while a real run evicts from it.
                }
                progress.run();
            }
            return sizes;
        });
    }

    private static List<Path> replicas(Path root, Runnable progress) throws IOException {
        List<Path> found = new ArrayList<>();
        if (Files.isDirectory(files(root))) {
            try (DirectoryStream<Path> folders = Files.newDirectoryStream(files(root), Files::isDirectory)) {
                for (Path folder : folders) {
                    try (DirectoryStream<Path> replicas = Files.newDirectoryStream(folder, "[0-9a-f][0-9a-f]*")) {
                        replicas.forEach(found::add);
                    }
                    progress.run();
                }
            }
        }
        return found;
    }

    /** For a store that no run is using, unless there are no keys. */
    public static void remove(Path root, List<String> keys) throws IOException {
        for (String key : keys) {
            Trees.delete(locate(root, key));
        }
        if (!keys.isEmpty()) {
            new Pack(root).removeAll(keys);
        }
        // Marks go last, so that no replica is left without its own.
        for (String key : keys) {
            Files.deleteIfExists(ConfinedFiles.markOf(root, key));
        }
    }
}
