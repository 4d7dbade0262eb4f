package dev.farflow.internal.format;

import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/** A folder in which input files may lie. Paths are relative to it, and a directory's ends in a slash. */
public interface FileTree {
    static FileTree local(Path root) {
        return new LocalFileTree(root);
    }

    /** The names in a directory ({@code ""} is the root), each subdirectory's with a slash. None if it is absent. */
    List<String> list(String directory);

    /** The bytes in a file, or in all files below a directory. Empty if the path is absent or of the other kind. */
    OptionalLong size(String path);
}
