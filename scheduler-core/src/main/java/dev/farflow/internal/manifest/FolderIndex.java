package dev.farflow.internal.manifest;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells which of many paths exist in a folder. A directory that is asked about often is listed once instead. */
public final class FolderIndex {
    /** A directory may hold millions of other files, so a few questions do not justify listing it. */
    private static final int QUESTIONS_BEFORE_LISTING = 256;

    private static final class Directory {
        int questions;

        @Nullable
        Set<String> names;
    }

    private final File folder;
    private final Map<String, Directory> directories = new HashMap<>();

    public FolderIndex(Path folder) {
        this.folder = folder.toFile();
    }

    /** The path is relative, and may end in a slash. A broken link counts as absent. */
    public boolean has(String path) {
        int end = path.endsWith("/") ? path.length() - 1 : path.length();
        int start = path.lastIndexOf('/', end - 1) + 1;
        String parent = path.substring(0, start);
        Directory directory = directories.computeIfAbsent(parent, unused -> new Directory());
        if (++directory.questions == QUESTIONS_BEFORE_LISTING) {
            directory.names = list(new File(folder, parent));
        }
        return (directory.names == null || directory.names.contains(path.substring(start, end)))
                && new File(folder, path).exists();
    }

    /** Null if the directory is there, but cannot be listed. */
    private static @Nullable Set<String> list(File directory) {
        String[] names = directory.list();
        if (names == null) {
            return directory.exists() ? null : Set.of();
        }
        return new HashSet<>(Arrays.asList(names));
    }
}
