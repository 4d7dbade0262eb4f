package dev.farflow.api;

import dev.farflow.internal.facade.FlowBuilder;
import dev.farflow.internal.facade.FlowSource;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;

/**
 * An immutable description of a workflow. Its patterns are matched afresh each time that it is planned or run.
 *
 * <p>Paths, patterns and scripts mean what they do in a workflow file. In a path, write {@code $$} for a dollar sign.
 */
public interface Flow {

    /** Begins a workflow whose paths are relative to the folder, which also gets its results and its state. */
    static Builder builder(String name, Path folder) {
        return new FlowBuilder(name, folder);
    }

    /** A workflow file of any format, which is read when it is planned or run. Reading a Rakefile, a Snakefile or a Makefile runs that file's own code. */
    static Flow of(Path file) {
        return FlowSource.of(file);
    }

    /** With these files or tasks as its results. */
    Flow withTargets(String... targets);

    /** With another value for one of its parameters. */
    Flow withParam(String name, String value);

    /** For another tool's file: with scripts, folders or patterns that every job needs but does not declare. */
    Flow withIncluded(String... paths);

    /** Collects tasks, in any order. Not safe for use by several threads. */
    interface Builder {
        /** Declares a parameter with its default value. */
        Builder param(String name, String value);

        /** Adds a task that runs this Bash. */
        Step task(String key, String script);

        /**
         * Adds a task for each file that matches a pattern, among existing files and other tasks' outputs.
         *
         * @param pattern such as {@code texts/$book.txt}; the match is the task's {@code $input}
         * @param output such as {@code counts/$book.txt}, which may be the pattern of a further map or gather
         */
        Step map(String key, String pattern, String output, String script);

        /** Adds one task whose {@code inputs} are all the files that match a pattern, written as for {@link #map}. */
        Step gather(String key, String pattern, String output, String script);

        /**
         * Names the outputs or tasks whose files are delivered, in place of the outputs of the last tasks. For tasks that are added
         * to an open run, naming none has nothing delivered.
         */
        Builder results(String... pathsOrTasks);

        /** Later changes to the builder do not affect the result. */
        Flow build();
    }

    /** Refines a task, or all those of a map. Each method is the key of that name in a workflow file; lists add up. */
    interface Step {
        Step inputs(String... patterns);

        Step outputs(String... paths);

        /** The outputs that are written and read once, front to back, and so may go to their reader through a pipe. */
        Step streams(String... outputs);

        /** Helpers, which are staged like inputs but are not among {@code inputs}. */
        Step files(String... patterns);

        Step after(String... tasks);

        /** Makes a task for each value or, with several names, for each combination. Not for a map. */
        Step foreach(String name, Collection<String> values);

        /** Makes a task for each match of a pattern, which may lie inside another task's directory output. Not for a map. */
        Step foreach(String pattern);

        /** Makes a task for each row of a CSV or TSV file, which may be another task's output. Each column is a variable. */
        Step rows(String sheet);

        Step cores(int cores);

        Step memory(long bytes);

        Step resource(String name, long amount);

        Step site(String site);

        /** The only sites at which it may run. */
        Step sites(String... sites);

        /** An image reference, a {@code .sif} file or a folder. */
        Step container(String image);

        /** One environment file, or packages. */
        Step conda(String... fileOrPackages);

        Step modules(String... modules);

        Step env(String name, String value);

        Step retries(int retries);

        Step timeout(Duration timeout);

        /** The size is that of each output. */
        Step estimate(Duration time, long bytes);

        /** Promises no side effects, and the same bytes each time. */
        Step repeatable();
    }
}
