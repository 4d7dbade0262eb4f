package dev.farflow.internal.format;

import java.util.List;
import java.util.Optional;

/** A rule's {@code foreach}, which decides how many tasks the rule makes and their values. */
sealed interface Foreach permits Combinations, CapturePattern, Rows {
    int MAX_NAMES = 32;

    /** The names to which each task gives a value, in declared order. */
    List<String> names();

    /** The paths over which it ranges, unless its values are listed. */
    default Optional<CapturePattern> range() {
        return Optional.empty();
    }
}
