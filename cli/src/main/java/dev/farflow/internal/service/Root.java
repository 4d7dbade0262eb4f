package dev.farflow.internal.service;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;

/** The folder below which runs stay. It checks the paths that a request declares; it is no sandbox for commands. */
record Root(Path path) {
    private static final String OWN_FOLDER = ".farflow-serve";

    static Root at(Path folder) throws IOException {
        Root root = new Root(folder.toRealPath());
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
        Files.createDirectories(root.ownFolder(), PosixFilePermissions.asFileAttribute(ownerOnly));
        // A folder that was copied or unpacked may have lost its mode.
        Files.setPosixFilePermissions(root.ownFolder(), ownerOnly);
        return root;
    }

    /** Where the service keeps its token and its records. */
    Path ownFolder() {
        return path.resolve(OWN_FOLDER);
    }

    /** The real path of a run's folder, which need not exist yet. */
    Path folder(String name) throws IOException {
        if (name.contains("\0") || Iterables.contains(Path.of(name), Path.of(".farflow"))) {
            throw new BadInputException(Spelling.quote(name) + " cannot be a run's folder; leave out NUL and .farflow");
        }
        Path folder = below(path, name);
        Path existing = existingPart(folder);
        if (!Files.isDirectory(existing)) {
            throw new BadInputException("folder names a folder, and " + path.relativize(existing) + " is a file");
        }
        below(folder, ".farflow");
        return folder;
    }

    /** Refuses a workflow that reads or delivers a file outside the root. */
    void checkFiles(Workflow workflow) throws IOException {
        for (int file = 0; file < workflow.fileCount(); file++) {
            Path real = below(workflow.folder(), workflow.path(file));
            if (workflow.producer(file) == Workflow.NO_TASK && Files.isDirectory(real)) {
                checkLinksIn(real);
            }
        }
    }

    void checkFile(Path folder, String name) {
        try {
            below(folder, name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void checkLinksIn(Path directory) throws IOException {
        try (Stream<Path> links = Files.find(directory, Integer.MAX_VALUE, (file, found) -> found.isSymbolicLink())) {
            for (Path link : links.toList()) {
                below(path, path.relativize(link).toString());
            }
        }
    }

    private Path below(Path folder, String name) throws IOException {
        Path relative = Path.of(name);
        if (relative.isAbsolute() || Iterables.contains(relative, Path.of(".."))) {
            throw outside(name, "write a relative path without ..");
        }
        Path whole = folder.resolve(relative).normalize();
        Path existing = existingPart(whole);
        if (!Files.exists(existing)) {
            throw outside(name, "a symbolic link on the way is broken");
        }
        Path real = existing.toRealPath().resolve(existing.relativize(whole));
        if (!real.startsWith(path)) {
            throw outside(name, "a symbolic link on the way leads out");
        } else if (real.equals(path) || real.startsWith(ownFolder())) {
            throw outside(name, "the root itself and " + OWN_FOLDER + " are the service's own");
        }
        return real;
    }

    private static Path existingPart(Path whole) {
        Path part = whole;
        while (!Files.exists(part, NOFOLLOW_LINKS)) {
            part = requireNonNull(part.getParent());
        }
        return part;
    }

    private static BadInputException outside(String name, String why) {
        return new BadInputException(Spelling.quote(name) + " must stay below the service's root; " + why);
    }
}
