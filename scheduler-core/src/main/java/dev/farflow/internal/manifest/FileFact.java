package dev.farflow.internal.manifest;

import dev.farflow.internal.content.CachedDigest;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.journal.Digests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * What must be true of a file or a directory on this machine.
 *
 * @param path absolute
 * @param cached spares reading the file while its stamp stays the same
 */
public record FileFact(Kind kind, String path, Version version, CachedDigest cached) {
    public enum Kind {
        /** Part of the workflow's definition, which must have this version. */
        DEFINITION,
        /** An input, which must have this version. */
        INPUT,
        /** What a task uses by its absolute path, which must have this version. That may be {@link CachedDigest#ABSENT}. */
        OUTSIDE,
        /** A task's output in the workflow's folder, which must have this content. */
        OUTPUT,
        /** A file at an output's path, which must have other content. */
        STALE_OUTPUT
    }

    public static FileFact of(Kind kind, Path path, Version version, Digests digests) {
        return new FileFact(kind, path.toString(), version, CachedDigest.UNKNOWN).restamped(digests);
    }

    FileFact restamped(Digests digests) {
        return new FileFact(kind, path, version, digests.recall(path).orElse(cached));
    }

    /** The digests are told what had to be read. Any thread may call it. */
    boolean holds(Digests digests) {
        try {
            return isAsRecorded(digests) != (kind == Kind.STALE_OUTPUT);
        } catch (NoSuchFileException e) {
            return version.equals(CachedDigest.ABSENT.version());
        } catch (IOException e) {
            return false;
        }
    }

    private boolean isAsRecorded(Digests digests) throws IOException {
        Path file = Path.of(path);
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        if (attributes.isRegularFile() && attributes.size() != version.bytes()) {
            return false;
        }
        boolean isOutput = kind == Kind.OUTPUT || kind == Kind.STALE_OUTPUT;
        CachedDigest before = cached.stamp().isEmpty() ? null : cached;
        CachedDigest now = isOutput ? CachedDigest.ofWhole(file, before) : CachedDigest.of(file, before);
        if (!now.equals(cached)) {
            digests.learn(path, now);
        }
        return isOutput
                ? now.version().digest().equals(version.digest())
                : now.version().equals(version);
    }
}
