package dev.farflow.internal.format;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Task;
import java.util.Locale;

/** Counts tasks and their links as they are made, to refuse a workflow before it fills the memory. */
final class SizeLimit {
    static final long MAX_TASKS = 5_000_000;

    private static final long LINKS_PER_TASK = 10;
    private static final long MILLION = 1_000_000;

    private final long maxTasks;
    private long tasks;
    private long links;

    SizeLimit(long maxTasks) {
        this(maxTasks, 0, 0);
    }

    /** For a workflow that has so many tasks and links already. */
    SizeLimit(long maxTasks, long tasks, long links) {
        this.maxTasks = maxTasks;
        this.tasks = tasks;
        this.links = links;
    }

    void addTasks(long count, Rule rule) {
        addTasks(count, rule.key(), rule.location());
        addLinks(count * rule.pathCount(), rule);
    }

    /** A link joins a task to an input, an output, or a task that it runs after. */
    void addLinks(long count, Rule rule) {
        addLinks(count, rule.key(), rule.location());
    }

    void add(Task task, long itsLinks) {
        addTasks(1, task.id(), task.location());
        addLinks(itsLinks, task.id(), task.location());
    }

    private void addTasks(long count, String name, Location location) {
        if (count > maxTasks - tasks) {
            throw new BadInputException(
                    location,
                    "with " + name + ", the workflow passes the limit of " + inWords(maxTasks)
                            + " tasks; give each task more work");
        }
        tasks += count;
    }

    private void addLinks(long count, String name, Location location) {
        links += count;
        if (links > LINKS_PER_TASK * maxTasks) {
            throw new BadInputException(
                    location,
                    "with " + name + ", the workflow passes the limit of " + inWords(LINKS_PER_TASK * maxTasks)
                            + " inputs, outputs and waits;"
                            + " gather files that many tasks read into a directory");
        }
    }

    private static String inWords(long count) {
        return count % MILLION == 0 ? count / MILLION + " million" : String.format(Locale.ROOT, "%,d", count);
    }
}
