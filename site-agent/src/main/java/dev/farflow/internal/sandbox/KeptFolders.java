package dev.farflow.internal.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.shell.Hosts;
import dev.farflow.internal.store.Store;
import dev.farflow.internal.store.StoreLayout;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The folders of failed tasks that one node keeps for {@code farflow shell}, one for each task. Within the cap, the
 * first failures of a run stay, and those of other runs make room for them. Safe for many threads.
 *
 * <p>A kept folder has the attempt's own folder as {@code work}, what {@link KeptInputs} sets aside, and the
 * {@link EntryScripts}.
 */
public final class KeptFolders {
    /** The script that enters a kept folder. */
    public static final String ENTER = "enter";

    /** Marks a kept folder whose files may not leave the site. */
    public static final String CONFINED = "confined";

    static final String WORK = "work";

    private static final int MOST_FOLDERS = 20;
    private static final long MOST_BYTES = 10_000_000_000L;
    private static final int STORE_CAP_DIVISOR = 10;
    private static final Pattern NAME = Pattern.compile("[0-9a-f]{16}");

    /** Holds {@code RUN BYTES}. It is written last, so a folder without it is incomplete. */
    private static final String ABOUT = "about";

    private record Kept(String name, long run, long bytes) {}

    private final Store store;
    private final Path folders;

    /** Lets a success look for its task's folder without a system call. */
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    public KeptFolders(Store store) throws IOException {
        this.store = store;
        folders = StoreLayout.keptFolders(store.root());
        names.addAll(list(folders));
    }

    /** A log's name stands for its task. */
    private static String nameOf(Wire.Start start) {
        return Hashing.sha256().hashString(start.getLog(), UTF_8).toString().substring(0, 16);
    }

    /** Removes the folder of an earlier attempt of the task, if this node has one. */
    void discard(Wire.Start start) {
        if (!names.isEmpty() && names.contains(nameOf(start))) {
            discard(nameOf(start));
        }
    }

    private synchronized void discard(String name) {
        names.remove(name);
        Trees.tidyAway(folders.resolve(name));
    }

    /** Takes the attempt's folder, or says why not. */
    synchronized Wire.KeptFolder keep(FailedAttempt attempt) {
        String name = nameOf(attempt.order());
        Wire.KeptFolder.Builder report = Wire.KeptFolder.newBuilder();
        discard(name);
        try {
            keep(attempt, name, report);
        } catch (IOException e) {
            discard(name);
            report.setRefusal(attempt.confined() ? "it could not be read or moved" : Trees.describe(e));
        }
        return report.build();
    }

    private void keep(FailedAttempt attempt, String name, Wire.KeptFolder.Builder report) throws IOException {
        Wire.Start order = attempt.order();
        Map<Boolean, List<Kept>> ofThisRun =
                readAll().stream().collect(Collectors.partitioningBy(kept -> kept.run() == order.getRun()));
        List<Kept> staying = requireNonNull(ofThisRun.get(true));
        if (staying.size() >= MOST_FOLDERS) {
            report.setRefusal("its node already keeps " + MOST_FOLDERS + " of this run");
            return;
        }
        FolderContents contents =
                FolderContents.of(attempt.folder().root(), attempt.folder().placeholders());
        // A link to a replica takes no space, but would keep a capped store from freeing any by eviction.
        long bytes = contents.bytes() + (order.getStoreCapBytes() == 0 ? 0 : KeptInputs.linkedBytes(attempt));
        long room = capBytes(order) - staying.stream().mapToLong(Kept::bytes).sum();
        if (bytes > room) {
            report.setRefusal("it is larger than the room that its node has for failed tasks' folders");
            return;
        }
        evict(requireNonNull(ofThisRun.get(false)), MOST_FOLDERS - staying.size() - 1, room - bytes, report);

        names.add(name);
        Path folder = Files.createDirectories(
                folders.resolve(name),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        attempt.folder().moveTo(folder.resolve(WORK));
        new KeptInputs(store, attempt, folder).setAside(contents);
        new EntryScripts(attempt, folder).write();
        Files.writeString(folder.resolve(ABOUT), order.getRun() + " " + bytes);
        report.setName(name)
                .setHost(Hosts.ownName())
                .setPath(folder.toString())
                .setBytes(bytes)
                .setConfined(attempt.confined());
    }

    private long capBytes(Wire.Start order) {
        long cap = Math.min(MOST_BYTES, store.root().toFile().getUsableSpace());
        return order.getStoreCapBytes() == 0 ? cap : Math.min(cap, order.getStoreCapBytes() / STORE_CAP_DIVISOR);
    }

    /** Leaves of these folders the newest that fit in so many places and bytes. */
    private void evict(List<Kept> earlier, int places, long room, Wire.KeptFolder.Builder report) {
        int placesLeft = places;
        long roomLeft = room;
        for (Kept kept : earlier.stream()
                .sorted(Comparator.comparing(Kept::run).reversed())
                .toList()) {
            if (placesLeft > 0 && kept.bytes() <= roomLeft) {
                placesLeft--;
                roomLeft -= kept.bytes();
            } else {
                discard(kept.name());
                report.addEvicted(kept.name());
            }
        }
    }

    /** It removes what an agent that was killed has left incomplete. */
    private List<Kept> readAll() throws IOException {
        List<Kept> all = new ArrayList<>();
        for (String name : list(folders)) {
            Path file = folders.resolve(name).resolve(ABOUT);
            String about = Files.exists(file) ? Files.readString(file, StandardCharsets.ISO_8859_1) : "";
            if (about.matches("\\d{1,18} \\d{1,18}")) {
                int space = about.indexOf(' ');
                all.add(new Kept(
                        name, Long.parseLong(about.substring(0, space)), Long.parseLong(about.substring(space + 1))));
            } else {
                discard(name);
            }
        }
        return all;
    }

    private static List<String> list(Path folders) throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folders)) {
            entries.forEach(entry -> names.add(entry.getFileName().toString()));
        } catch (NoSuchFileException e) {
            // No task has failed here yet.
        }
        return names.stream().filter(NAME.asMatchPredicate()).toList();
    }

    /** By name, the bytes in each kept folder of the store at this root. One that cannot be read counts as empty. */
    public static Map<String, Long> sizes(Path root) throws IOException {
        Map<String, Long> sizes = new HashMap<>();
        for (String name : list(StoreLayout.keptFolders(root))) {
            try {
                sizes.put(
                        name,
                        FolderContents.of(StoreLayout.keptFolders(root).resolve(name), Set.of())
                                .bytes());
            } catch (FileSystemException e) {
                sizes.put(name, 0L);
            }
        }
        return sizes;
    }

    /** Removes kept folders from the store at this root, which need not be open. */
    public static void remove(Path root, Collection<String> names) throws IOException {
        for (String name : names) {
            if (NAME.matcher(name).matches()) {
                Trees.delete(StoreLayout.keptFolders(root).resolve(name));
            }
        }
    }
}
