package dev.farflow.internal.format;

import dev.farflow.internal.workflow.BadInputException;

/** Counts tasks and their links as they are made, to refuse a workflow before it fills the memory. */
final class Quota {
    private static final long MAX_TASKS = 5_000_000;
    private static final long MAX_LINKS = 50_000_000;

    private long tasks;
    private long links;

    void addTasks(long count, Rule rule) {
        if (count > MAX_TASKS - tasks) {
            throw new BadInputException(
                    rule.location(),
                    "with " + rule.key()
                            + ", the workflow passes the limit of 5 million tasks; give each task more work");
        }
        tasks += count;
        addLinks(count * rule.pathCount(), rule);
    }

    /** A link joins a task to an input, an output, or a task that it runs after. */
    void addLinks(long count, Rule rule) {
        links += count;
        if (links > MAX_LINKS) {
            throw new BadInputException(
                    rule.location(),
                    "with " + rule.key() + ", the workflow passes the limit of 50 million inputs, outputs and waits;"
                            + " gather files that many tasks read into a directory");
        }
    }
}
