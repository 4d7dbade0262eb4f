package dev.farflow.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The replicas on one node. Safe for use by many threads. */
public final class Store {
    private static final String FORMAT = "1";

    private final Path files;
    private final Path scratch;
    private final Consumer<Wire.File> onLost;
    private final Map<String, Replica> checked = new HashMap<>();
    private final AtomicLong scratchNames = new AtomicLong();

    /**
     * Opens the store, or makes it, and clears away what an interrupted run left half done.
     *
     * @param onLost told of a replica that turns out to be missing or changed
     */
    public Store(Path root, Consumer<Wire.File> onLost) throws IOException {
        this.onLost = onLost;
        Files.createDirectories(
                root, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path real = root.toRealPath();
        // The version is in a name, not in a file's content, so that no crash can leave it half written.
        files = real.resolve("files-v" + FORMAT);
        Files.createDirectories(files);
        Path scratches = real.resolve("tmp");
        Trees.tidyAway(scratches);
        scratch = Files.createTempDirectory(Files.createDirectories(scratches), "");
    }

    /** The name under which any node keeps this version of this file. */
    public static String key(Wire.File file) {
        return Hashing.sha256()
                .hashString(file.getPath() + '\0' + file.getDigest() + '\0' + file.getMode(), UTF_8)
                .toString()
                .substring(0, 32);
    }

    /** A folder on the store's file system, new at each start. Its path has no links. */
    public Path scratch() {
        return scratch;
    }

    /** An unused path in {@link #scratch()}. */
    public Path newScratchPath() {
        return scratch.resolve(Long.toString(scratchNames.incrementAndGet()));
    }

    /** Moves in a tree whose version the caller has just worked out. */
    public void put(Wire.File file, Path tree) throws IOException {
        String key = key(file);
        Path path = pathOf(key);
        synchronized (this) {
            if (!checked.containsKey(key)) {
                Path folder = files.resolve(key.substring(0, 2));
                if (!Files.isDirectory(folder)) {
                    Files.createDirectory(folder);
                }
                if (file.getPath().endsWith("/")) {
                    Trees.delete(path);
                }
                Files.move(tree, path, StandardCopyOption.ATOMIC_MOVE);
                checked.put(key, new Replica(file, path, true));
                return;
            }
        }
        Trees.delete(tree);
    }

    /** Where an intact replica lies, for reading only. */
    public Optional<Path> find(Wire.File file) throws IOException {
        Replica replica = replicaOf(file);
        if (replica != null && replica.isIntact()) {
            return Optional.of(replica.path());
        }
        discard(file, replica);
        return Optional.empty();
    }

    /** Places a replica at the target, as links or as a copy. Empty if there is no intact one. */
    public Optional<Loan> lend(Wire.File file, Path target, boolean copy) throws IOException {
        Replica replica = replicaOf(file);
        Loan loan = replica == null ? null : copy ? Loan.copied(replica, target) : Loan.linked(this, replica, target);
        if (loan == null) {
            discard(file, replica);
        }
        return Optional.ofNullable(loan);
    }

    public void remove(Wire.File file) throws IOException {
        Path removed = newScratchPath();
        synchronized (this) {
            String key = key(file);
            checked.remove(key);
            if (Files.exists(pathOf(key))) {
                Files.move(pathOf(key), removed, StandardCopyOption.ATOMIC_MOVE);
            }
        }
        Trees.delete(removed);
    }

    /** Drops a bad replica, unless a good one has taken its place. */
    synchronized void discard(Wire.File file, @Nullable Replica bad) throws IOException {
        if (Objects.equals(checked.get(key(file)), bad)) {
            remove(file);
            onLost.accept(file);
        }
    }

    private synchronized @Nullable Replica replicaOf(Wire.File file) throws IOException {
        String key = key(file);
        if (!checked.containsKey(key) && Files.exists(pathOf(key))) {
            checked.put(key, new Replica(file, pathOf(key), false));
        }
        return checked.get(key);
    }

    private Path pathOf(String key) {
        return files.resolve(key.substring(0, 2)).resolve(key);
    }
}
