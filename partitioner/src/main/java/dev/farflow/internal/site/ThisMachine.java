package dev.farflow.internal.site;

import com.sun.management.OperatingSystemMXBean;
import dev.farflow.internal.document.Value;
import java.lang.management.ManagementFactory;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;

/** What a local site has unless the sites file says otherwise. A container's limits are respected. */
final class ThisMachine {
    private ThisMachine() {}

    static int cores() {
        return Runtime.getRuntime().availableProcessors();
    }

    static long memoryBytes() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
    }

    /** What {@code ~} means to the user's shell, which goes by {@code HOME}, whereas Java goes by the account. */
    static String homeDirectory() {
        return Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    }

    /** A path as a user writes it in a file that lies in the folder. */
    static Path path(Value value, Path folder) {
        String path = value.text();
        if (path.matches("(?s)~[^/].*")) {
            throw value.mismatch("a path, in which only ~ or ~/ stands for your home directory");
        }
        try {
            return folder.resolve(path.startsWith("~") ? homeDirectory() + path.substring(1) : path)
                    .normalize();
        } catch (InvalidPathException e) {
            throw value.error(value.key() + " cannot name a folder here; check its characters, and use a UTF-8 locale");
        }
    }
}
