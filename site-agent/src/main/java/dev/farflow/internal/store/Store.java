package dev.farflow.internal.store;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.content.TreeEntry;
import dev.farflow.internal.content.TreeReader;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.storage.StalledException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The replicas on one node. Safe for use by many threads. */
public final class Store {

    private static final long NEARLY_FULL_BYTES = 64 * 1024;

    private final Path root;
    private final ConfinedFiles confined;
    private final SitePolicy policy;
    private final Path scratch;
    private final StoreBacking backing;
    private final Consumer<Wire.File> onLost;
    private final Pack pack;
    private final Map<String, Replica> checked = new HashMap<>();
    private final AtomicLong scratchNames = new AtomicLong();

    /**
     * Opens or creates the store, and deletes the temporary files of an interrupted run.
     *
     * @param onLost called for a replica that turns out to be missing or changed
     */
    public Store(Path root, StoreBacking backing, SitePolicy policy, Consumer<Wire.File> onLost) throws IOException {
        this.policy = policy;
        this.backing = backing;
        this.onLost = onLost;
        Files.createDirectories(
                root, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        this.root = root.toRealPath();
        confined = new ConfinedFiles(policy.rule(), this.root);
        Files.createDirectories(StoreLayout.files(this.root));
        Path scratches = StoreLayout.temporary(this.root);
        Trees.tidyAway(scratches);
        scratch = Files.createTempDirectory(Files.createDirectories(scratches), "");
        pack = new Pack(this.root);
    }

    public Path root() {
        return root;
    }

    public SitePolicy policy() {
        return policy;
    }

    public ConfinedFiles confined() {
        return confined;
    }

    /** Whether the store is still there. */
    public boolean exists() {
        return Files.isDirectory(StoreLayout.files(root)) && Files.isDirectory(scratch);
    }

    /** Whether the disk is almost full, which may be why a command failed. */
    public boolean isNearlyFull() {
        return exists() && scratch.toFile().getUsableSpace() < NEARLY_FULL_BYTES;
    }

    /** A folder on the store's file system, new at each start. Its path has no links. */
    public Path scratch() {
        return scratch;
    }

    /** An unused path in {@link #scratch()}. */
    public Path newScratchPath() {
        return scratch.resolve(Long.toString(scratchNames.incrementAndGet()));
    }

    /**
     * Moves a file or directory into the store. The caller has just verified its version.
     *
     * @param descent present if it is confined
     */
    public void put(Wire.File file, Path tree, Optional<String> descent) throws IOException {
        confined.mark(file, descent);
        String key = ReplicaKey.of(file);
        if (addToPack(file, tree)) {
            Files.delete(tree);
            return;
        }
        Path path = pathOf(key);
        synchronized (this) {
            if (!checked.containsKey(key)) {
                Path folder = requireNonNull(path.getParent());
                if (!Files.isDirectory(folder)) {
                    Files.createDirectory(folder);
                }
                if (file.getPath().endsWith("/")) {
                    Trees.delete(path);
                }
                Files.move(tree, path, StandardCopyOption.ATOMIC_MOVE);
                checked.put(key, new Replica(file, path, true, isShared()));
                return;
            }
        }
        Trees.delete(tree);
    }

    /** Returns whether it belongs there. With a site's storage none does, since replicas are then linked to or uploaded. */
    private boolean addToPack(Wire.File file, Path tree) throws IOException {
        if (file.getBytes() > Pack.LARGEST_FILE_BYTES || !(backing instanceof StoreBacking.None)) {
            return false;
        }
        try (TreeReader reader = new TreeReader(tree)) {
            Piece first = requireNonNull(reader.next());
            boolean plain = requireNonNull(first.entry()).kind() == TreeEntry.Kind.FILE;
            if (plain) {
                pack.add(ReplicaKey.of(file), first);
            }
            return plain;
        }
    }

    /** Whether it has a replica, which may yet turn out to be damaged. */
    public boolean has(Wire.File file) {
        String key = ReplicaKey.of(file);
        return pack.contains(key) || Files.exists(pathOf(key));
    }

    /** Copies a replica to the site's storage. Returns false if this store has no intact one. */
    public boolean upload(Wire.File file) throws IOException {
        RemoteStore storage = (RemoteStore) backing;
        String key = ReplicaKey.of(file);
        Optional<Path> replica = find(file);
        if (replica.isEmpty()) {
            return false;
        }
        Path mark = ConfinedFiles.markOf(root, key);
        if (Files.exists(mark)) {
            storage.uploadMark(key, mark);
        }
        storage.upload(key, replica.get());
        return true;
    }

    public void removeFromStorage(List<String> keys) throws IOException {
        backing.remove(keys);
    }

    /** Whether the site has a storage that keeps copies of its own. */
    public boolean hasRemoteStorage() {
        return backing instanceof RemoteStore;
    }

    /** Whether that storage may have the file: it says so, or it cannot be asked. */
    public boolean mayBeInStorage(Wire.File file) {
        return backing instanceof RemoteStore storage && storage.mayHave(ReplicaKey.of(file));
    }

    private boolean isShared() {
        return backing instanceof StoreBacking.SharedDisk;
    }

    /**
     * Copies a replica from the site's storage into this store. Returns false if the storage has no intact one.
     *
     * @throws StalledException if the storage does not answer
     */
    public boolean restore(Wire.File file) throws IOException {
        String key = ReplicaKey.of(file);
        if (backing instanceof StoreBacking.SharedDisk disk) {
            for (Path store : disk.stores()) {
                Path theirs = StoreLayout.locate(store, key);
                if (Files.exists(theirs)
                        && (addByLinks(file, store)
                                || addIfIntact(file, tree -> {
                                    Trees.copy(theirs, tree);
                                    return descentIn(store, file);
                                }))) {
                    return true;
                }
            }
        }
        return backing instanceof RemoteStore storage
                && addIfIntact(file, tree -> {
                    storage.download(key, tree);
                    return confined.descent(file, storage);
                });
    }

    /** Hard-links the replica of another node on a shared disk into this store. Returns false if that is not possible. */
    public boolean linkFrom(int node, Wire.File file) throws IOException {
        return backing instanceof StoreBacking.SharedDisk disk && addByLinks(file, disk.storeOf(node));
    }

    private boolean addByLinks(Wire.File file, Path store) throws IOException {
        Path replica = StoreLayout.locate(store, ReplicaKey.of(file));
        return addIfIntact(file, tree -> {
            Replica.link(replica, Listing.of(replica), tree);
            return descentIn(store, file);
        });
    }

    private Optional<String> descentIn(Path store, Wire.File file) throws IOException {
        return new ConfinedFiles(policy.rule(), store).descent(file);
    }

    private interface Placer {
        /** Returns the file's descent, if it is confined. */
        Optional<String> placeAt(Path tree) throws IOException;
    }

    private boolean addIfIntact(Wire.File file, Placer placer) throws IOException {
        Path tree = newScratchPath();
        try {
            Optional<String> descent;
            try {
                descent = placer.placeAt(tree);
                if (!Trees.identify(tree).equals(Messages.version(file))) {
                    return false;
                }
            } catch (StalledException e) {
                throw e;
            } catch (IOException e) {
                // The caller can get the file in another way, if only by making it again.
                return false;
            }
            put(file, tree, descent);
            return true;
        } finally {
            Trees.tidyAway(tree);
        }
    }

    /** The content of an intact replica, without its first pieces. */
    public Optional<PieceReader> read(Wire.File file, long skippedPieces) throws IOException {
        Optional<PieceReader> packed = skippedPieces == 0 ? pack.read(file) : Optional.empty();
        Optional<Path> path = packed.isPresent() ? Optional.empty() : find(file);
        if (path.isEmpty()) {
            return packed;
        }
        TreeReader reader = new TreeReader(path.get());
        reader.skip(skippedPieces);
        return Optional.of(reader);
    }

    /** The path of an intact replica, for reading only. A small one gets a file of its own, which {@link #read} spares. */
    public Optional<Path> find(Wire.File file) throws IOException {
        Replica replica = replicaOf(file);
        if (replica != null && replica.isIntact()) {
            return Optional.of(replica.path());
        }
        discard(file, replica);
        return Optional.empty();
    }

    /** Places a replica at the target, as links or as a copy. Empty if there is no intact one. */
    public Optional<StagedInput> lend(Wire.File file, Path target, boolean copy) throws IOException {
        if (copyFromPack(file, target)) {
            return Optional.of(StagedInput.ofCopy(file, target));
        }
        Replica replica = replicaOf(file);
        StagedInput staged =
                replica == null ? null : copy ? StagedInput.copied(replica, target) : linkOrCopy(replica, target);
        if (staged == null) {
            discard(file, replica);
        }
        return Optional.ofNullable(staged);
    }

    private boolean copyFromPack(Wire.File file, Path target) throws IOException {
        Optional<PieceReader> content = pack.read(file);
        if (content.isPresent()) {
            Trees.copy(content.get(), target, () -> {});
        }
        return content.isPresent();
    }

    /** Hard-links a replica to a place at which nothing changes it. Does nothing if there is no intact one. */
    public void pin(Wire.File file, Path target) throws IOException {
        Replica replica = copyFromPack(file, target) ? null : replicaOf(file);
        if (replica != null) {
            replica.pin(target);
        }
    }

    private @Nullable StagedInput linkOrCopy(Replica replica, Path target) throws IOException {
        try {
            return StagedInput.linked(this, replica, target);
        } catch (FileAlreadyExistsException e) {
            throw e;
        } catch (FileSystemException e) {
            // Some file systems have no hard links, none between folders, or a limit for each file.
            Trees.delete(target);
            return StagedInput.copied(replica, target);
        }
    }

    /** Gives a part of a replica a second place, so that it can become a replica of its own at no cost in space. */
    public static void share(Path tree, Path target) throws IOException {
        Listing listing = Listing.of(tree);
        // A symbolic link to another part of the replica stands for what it leads to, which only a copy gives.
        if (listing.entries().stream()
                .allMatch(entry ->
                        entry.kind() == TreeEntry.Kind.LINK || !Files.isSymbolicLink(tree.resolve(entry.path())))) {
            try {
                Replica.link(tree, listing, target);
                return;
            } catch (FileSystemException e) {
                Trees.delete(target);
            }
        }
        Trees.copy(tree, target);
    }

    public void remove(String key) throws IOException {
        Path removed = newScratchPath();
        synchronized (this) {
            checked.remove(key);
            if (Files.exists(pathOf(key))) {
                Files.move(pathOf(key), removed, StandardCopyOption.ATOMIC_MOVE);
            }
            pack.remove(key);
            Files.deleteIfExists(ConfinedFiles.markOf(root, key));
        }
        Trees.delete(removed);
    }

    /** Drops a bad replica, unless a good one has taken its place. */
    synchronized void discard(Wire.File file, @Nullable Replica bad) throws IOException {
        if (Objects.equals(checked.get(ReplicaKey.of(file)), bad)
                && (bad != null || pack.read(file).isEmpty())) {
            remove(ReplicaKey.of(file));
            onLost.accept(file);
        }
    }

    private synchronized @Nullable Replica replicaOf(Wire.File file) throws IOException {
        String key = ReplicaKey.of(file);
        if (!checked.containsKey(key) && Files.exists(pack.unpack(file))) {
            checked.put(key, new Replica(file, pathOf(key), false, isShared()));
        }
        return checked.get(key);
    }

    private Path pathOf(String key) {
        return StoreLayout.locate(root, key);
    }
}
