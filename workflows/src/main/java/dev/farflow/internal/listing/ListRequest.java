package dev.farflow.internal.listing;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.workflow.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What to list. The targets and parameters are for the tool to interpret. */
public record ListRequest(Path file, List<String> targets, Map<String, String> params, Consumer<String> warnings) {

    public Path folder() {
        return requireNonNull(file.toAbsolutePath().normalize().getParent());
    }

    public Location location() {
        return new Location(file.toString(), 0);
    }
}
