package dev.farflow.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Identifies users' files, without reading again those of which the file system says exactly what it said before.
 * That includes the inode and its change time, so a file that is swapped for an older one is still noticed.
 */
public final class Digests {
    /** A file that changed this recently could change again and keep its stamp; some systems keep whole seconds. */
    private static final long SETTLING_NANOS = 50_000_000;

    private static final long COARSE_SETTLING_NANOS = 2_500_000_000L;

    private record Known(String stamp, Version version) {}

    private final Map<String, Known> known = new HashMap<>();
    private final Map<String, Known> learnt = new ConcurrentHashMap<>();

    public Digests(@Nullable Journal journal) throws IOException {
        if (journal != null) {
            journal.forEach(
                    "SELECT * FROM digests",
                    row -> known.put(
                            row.getString(1),
                            new Known(row.getString(2), new Version(row.getString(3), row.getLong(4), row.getInt(5)))));
        }
    }

    /** Safe for use by several threads. */
    public Version identify(Path file) throws IOException {
        long now = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
        Listing listing = Listing.of(file);
        Hasher hasher = Hashing.murmur3_128().newHasher();
        listing.entries().forEach(entry -> hasher.putString(entry.path() + '\0', UTF_8));
        listing.stamps()
                .forEach(each -> hasher.putLong(each.inode())
                        .putLong(each.bytes())
                        .putInt(each.typeAndMode())
                        .putLong(each.modifiedNanos())
                        .putLong(each.changedNanos()));
        String stamp = hasher.hash().toString();
        Known before = learnt.getOrDefault(file.toString(), known.get(file.toString()));
        if (before != null && before.stamp().equals(stamp)) {
            return before.version();
        }
        Version version = Trees.identify(file, listing);
        if (listing.stamps().stream()
                .allMatch(each -> now - each.changedNanos()
                        > (each.changedNanos() % 1_000_000_000 == 0 ? COARSE_SETTLING_NANOS : SETTLING_NANOS))) {
            learnt.put(file.toString(), new Known(stamp, version));
        }
        return version;
    }

    public void save(Journal journal) throws IOException {
        for (Map.Entry<String, Known> entry : learnt.entrySet()) {
            Version version = entry.getValue().version();
            journal.update(
                    "REPLACE INTO digests VALUES (?, ?, ?, ?, ?)",
                    entry.getKey(),
                    entry.getValue().stamp(),
                    version.digest(),
                    version.bytes(),
                    version.mode());
        }
    }
}
