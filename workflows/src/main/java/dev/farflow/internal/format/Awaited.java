package dev.farflow.internal.format;

import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.Task;

/** An output whose content decides which tasks there are: a directory, of which the names are needed, or a sheet. */
record Awaited(String path, UnlinkedTask producer) {
    boolean isDirectory() {
        return path.endsWith("/");
    }

    /** The task that brings what is needed of it. */
    Task builtin() {
        return isDirectory()
                ? Builtins.list(path, producer.rule().location())
                : Builtins.fetch(path, producer.rule().location());
    }

    String describe() {
        return (isDirectory() ? "the names in " : "the rows of ") + path;
    }
}
