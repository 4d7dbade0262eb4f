package dev.farflow.internal.workflow;

import java.util.List;

/**
 * A part of a workflow whose tasks can be known only once other tasks have run.
 *
 * @param name what the user calls it, such as a rule's key
 * @param awaits in words, what it depends on, such as {@code the files in parts/}
 * @param examples what its tasks will be like, as far as that is known, with a star for each unknown part of a path. Sites are
 *     prepared for their software and memory
 */
public record Pending(String name, String awaits, List<Task> examples) {
    public Pending(String name, String awaits) {
        this(name, awaits, List.of());
    }
}
