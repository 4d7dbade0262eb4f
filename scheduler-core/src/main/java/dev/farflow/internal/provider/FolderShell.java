package dev.farflow.internal.provider;

import java.io.IOException;
import java.util.List;

/** The way into the kept folder of a failed task. It uses this process's own standard streams. */
public sealed interface FolderShell extends AutoCloseable permits LocalFolderShell, RemoteFolderShell {
    /** Runs the command there or, given no words, a shell. Returns its exit status. */
    int run(List<String> command) throws IOException, InterruptedException;

    /** Ends what runs there. Any thread may call it. */
    void hangUp();

    @Override
    default void close() {}
}
