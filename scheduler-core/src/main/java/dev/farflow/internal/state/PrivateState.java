package dev.farflow.internal.state;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/** Keeps other users out of a state folder, which holds commands, parameters, variables, logs and data. */
final class PrivateState {
    // Together, these three list all that Farflow keeps in a state folder.
    private static final List<String> FILES = List.of("lock", "owner", "journal.sqlite");
    private static final List<String> FOLDERS =
            List.of("logs", "nodes", "downloads", "layers", "enquiries", "replaced", "detached");
    private static final List<String> MADE_LATER =
            List.of("identity", "storage-id", "keys", "journal.sqlite-journal", "last-run.manifest", "last-run.graph");
    private static final int GROUP_AND_OTHERS = 0077;

    private PrivateState() {}

    /**
     * Makes the folder, or closes the one that is there. A folder that the user named may serve other ends too, so it
     * keeps its mode, and each of Farflow's entries in it is closed instead.
     */
    static void ensure(StateFolder state) throws IOException {
        Path folder = state.path();
        if (!Files.exists(folder)) {
            Files.createDirectories(requireNonNull(folder.getParent()));
            Files.createDirectories(folder, withMode("rwx------"));
        }
        if (!Files.isWritable(folder)) {
            throw new BadInputException(folder + " is read-only; name another state folder with --state");
        }
        if (folder.toRealPath().endsWith(StateFolder.USUAL_NAME)) {
            close(folder);
            return;
        }
        refuseUsersEntries(state);
        if ((mode(folder) & GROUP_AND_OTHERS) != 0) {
            closeEntries(folder);
        }
    }

    private static void refuseUsersEntries(StateFolder state) {
        if (Files.exists(state.journal()) || Files.exists(state.lock())) {
            return;
        }
        for (String name : Iterables.concat(FILES, FOLDERS, MADE_LATER)) {
            if (Files.exists(state.path().resolve(name))) {
                throw new BadInputException(state.path() + " already holds " + name
                        + ", a name that Farflow needs for its state; give --state a new or empty folder");
            }
        }
    }

    private static void closeEntries(Path folder) throws IOException {
        for (String name : FILES) {
            try {
                Files.createFile(folder.resolve(name), withMode("rw-------"));
            } catch (FileAlreadyExistsException e) {
                close(folder.resolve(name));
            }
        }
        for (String name : FOLDERS) {
            close(Files.createDirectories(folder.resolve(name), withMode("rwx------")));
        }
        for (String name : MADE_LATER) {
            if (Files.exists(folder.resolve(name))) {
                close(folder.resolve(name));
            }
        }
    }

    private static void close(Path path) throws IOException {
        int mode = mode(path);
        try {
            if ((mode & GROUP_AND_OTHERS) != 0) {
                Files.setAttribute(path, "unix:mode", mode & ~GROUP_AND_OTHERS);
            }
        } catch (FileSystemException e) {
            // If it is ours, its file system has no modes, and the mount decides who may read it.
            if (!Files.getOwner(path).equals(Files.getOwner(Path.of("/proc/self")))) {
                throw new BadInputException(
                        path + " belongs to " + Files.getOwner(path).getName()
                                + ", and state is private to its user; name a folder of your own with --state");
            }
        }
    }

    private static int mode(Path path) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:mode");
    }

    private static FileAttribute<Set<PosixFilePermission>> withMode(String mode) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode));
    }
}
