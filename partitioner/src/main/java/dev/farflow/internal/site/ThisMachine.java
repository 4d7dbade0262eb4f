package dev.farflow.internal.site;

import com.sun.management.OperatingSystemMXBean;
import dev.farflow.internal.document.Value;
import java.lang.management.ManagementFactory;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;

/** This machine's cores, memory and home directory. Inside a container, the container's limits apply. */
public final class ThisMachine {
    private ThisMachine() {}

    static int cores() {
        return Runtime.getRuntime().availableProcessors();
    }

    static long memoryBytes() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
    }

    /** The directory that {@code ~} stands for. Like a shell, and unlike Java, this prefers {@code HOME}. */
    public static Path home() {
        return Path.of(Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")));
    }

    /** Resolves a path from the sites file against {@code folder}, and expands a leading {@code ~}. */
    static Path path(Value value, Path folder) {
        return path(value.text(), value, folder);
    }

    /** For a path that is only a part of the value. */
    static Path path(String path, Value value, Path folder) {
        if (path.matches("(?s)~[^/].*")) {
            throw value.mismatch("a path, in which only ~ or ~/ stands for your home directory");
        }
        try {
            return folder.resolve(path.startsWith("~") ? home() + path.substring(1) : path)
                    .normalize();
        } catch (InvalidPathException e) {
            throw value.error(value.key() + " cannot name a folder here; check its characters, and use a UTF-8 locale");
        }
    }
}
