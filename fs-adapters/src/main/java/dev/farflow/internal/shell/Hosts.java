package dev.farflow.internal.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** This machine's name. */
public final class Hosts {
    private Hosts() {}

    /** Read from the kernel, so that no name server is needed. */
    public static String ownName() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    }
}
