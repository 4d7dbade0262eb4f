package dev.farflow.internal.storage;

import com.google.common.net.InetAddresses;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** A sites file may say {@code node1} where a file system says {@code node1.cluster}, or the other way round. */
public final class HostNames {
    private HostNames() {}

    /** The one among the known names that means this host. */
    public static Optional<String> match(String host, Collection<String> known) {
        List<String> alike = known.stream()
                .filter(name -> isShortFor(host, name) || isShortFor(name, host))
                .distinct()
                .toList();
        return known.stream()
                .filter(host::equalsIgnoreCase)
                .findFirst()
                .or(() -> alike.stream().filter(name -> alike.size() == 1).findFirst());
    }

    private static boolean isShortFor(String brief, String full) {
        return !InetAddresses.isInetAddress(full) && full.regionMatches(true, 0, brief + ".", 0, brief.length() + 1);
    }
}
