package dev.farflow.internal.format;

import java.util.List;

/** Where the tasks of a rule come from. */
sealed interface Foreach permits Combinations, CapturePattern {
    int MAX_NAMES = 32;

    /** The names to which each task gives a value, in declared order. */
    List<String> names();
}
