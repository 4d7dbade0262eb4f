package dev.farflow.internal.site;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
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
}
