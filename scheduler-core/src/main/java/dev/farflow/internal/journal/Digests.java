package dev.farflow.internal.journal;

import dev.farflow.internal.content.CachedDigest;
import dev.farflow.internal.content.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A cache of the digests of users' files. A file is hashed again only if its stamp has changed. The stamp includes the
 * inode and its change time, so a file that is swapped for an older one is still noticed.
 */
public final class Digests {
    private final Map<String, CachedDigest> known = new ConcurrentHashMap<>();
    private final Map<String, CachedDigest> learnt = new ConcurrentHashMap<>();

    public Digests(@Nullable Journal journal) throws IOException {
        if (journal != null) {
            journal.read()
                    .forEach(
                            "SELECT * FROM digests",
                            row -> known.put(
                                    row.getString(1),
                                    new CachedDigest(
                                            row.getString(2),
                                            new Version(row.getString(3), row.getLong(4), row.getInt(5)))));
        }
    }

    /** Safe for use by several threads. */
    public Version identify(Path file) throws IOException {
        return learn(
                file.toString(), CachedDigest.of(file, recall(file.toString()).orElse(null)));
    }

    /** As {@link #identify}, with nothing left out, as a task's output must be. */
    public Version identifyWhole(Path file) throws IOException {
        return learn(
                file.toString(),
                CachedDigest.ofWhole(file, recall(file.toString()).orElse(null)));
    }

    /** The name is a local path or, for a file on another machine, a name that no local path can have. */
    public Optional<CachedDigest> recall(String name) {
        return Optional.ofNullable(learnt.getOrDefault(name, known.get(name)));
    }

    public Version learn(String name, CachedDigest cached) {
        if (!cached.stamp().isEmpty() && !cached.equals(known.get(name))) {
            learnt.put(name, cached);
        }
        return cached.version();
    }

    /** Adds what has been learnt to the journal's next commit. */
    public void save(Journal journal) {
        for (Map.Entry<String, CachedDigest> entry : Map.copyOf(learnt).entrySet()) {
            Version version = entry.getValue().version();
            journal.write(
                    "REPLACE INTO digests VALUES (?, ?, ?, ?, ?)",
                    entry.getKey(),
                    entry.getValue().stamp(),
                    version.digest(),
                    version.bytes(),
                    version.mode());
            known.put(entry.getKey(), entry.getValue());
            learnt.remove(entry.getKey(), entry.getValue());
        }
    }
}
