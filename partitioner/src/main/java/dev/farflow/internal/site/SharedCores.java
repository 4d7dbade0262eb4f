package dev.farflow.internal.site;

import java.util.Optional;

/** The slots of a platform's local sites, where they outnumber the cores of the machine on which they all run. */
public record SharedCores(long slots, int cores) {
    /** Empty if each slot on this machine has a core to itself. */
    public static Optional<SharedCores> of(Platform platform) {
        long slots = platform.sites().stream()
                .filter(site -> !site.remote())
                .mapToLong(Site::slots)
                .sum();
        return Optional.of(new SharedCores(slots, ThisMachine.cores())).filter(shared -> slots > shared.cores());
    }
}
