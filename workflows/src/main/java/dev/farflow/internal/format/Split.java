package dev.farflow.internal.format;

import com.google.common.collect.Iterables;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Uris;
import dev.farflow.internal.workflow.Workflow;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A rule's {@code split}.
 *
 * @param key the rule's
 * @param size the bytes from one cut to the next, before each is moved on to the end of a record
 * @param lines how many make a record
 */
record Split(String key, long size, int lines, Location location) {
    private static final List<String> KEYS = List.of("size", "lines");
    private static final int MAX_LINES = 1_000_000;
    private static final long MAX_SIZE = 1_000_000_000_000L;
    private static final Pattern COMPRESSED =
            Pattern.compile("(?is).*\\.(gz|bgz|tgz|bz2|xz|lzma|zst|lz4|zip|7z|bam|cram|bcf|parquet)");

    /** @param inputs those of the rule */
    static Split read(String key, Value value, List<PathTemplate> inputs) {
        if (!(value instanceof Mapping split)) {
            throw value.error("split must be a mapping, as in split: {size: 64MB, lines: 4}");
        }
        Value size = split.allowOnly(KEYS).require("size", "64MB");
        long bytes = size.as(Units::parseBytes);
        if (bytes < 1 || bytes > MAX_SIZE) {
            throw size.error("the size of a piece must be from 1 byte to 1TB");
        } else if (inputs.isEmpty()) {
            throw value.error("split cuts the task's first input, but it has none; name the file under inputs");
        } else if (inputs.get(0).hasStar() && !Uris.isWeb(inputs.get(0).toString())) {
            throw value.error("split cuts one file, but the first input " + inputs.get(0)
                    + " is a pattern; use foreach to split each match");
        }
        long lines = split.find("lines")
                .map(given -> given.wholeNumber(1, MAX_LINES))
                .orElse(1L);
        return new Split(key, bytes, (int) lines, value.location());
    }

    /** Refuses a task that cannot be split, even if its input is now so small that it would not be. */
    void check(Task task) {
        String input = task.inputs().get(0);
        if (input.endsWith("/")) {
            throw error(task, "its first input " + input + " is a directory; use foreach over the files in it");
        } else if (COMPRESSED.matcher(Workflow.stagedPath(input)).matches()) {
            throw error(task, input + " is compressed; have another task unpack it, and split that task's output");
        } else if (input.startsWith("/")) {
            throw error(
                    task,
                    "a piece cannot stand at the absolute path " + input
                            + "; link to it from the workflow's folder, or put it under a site's data");
        }
        for (String other : Iterables.concat(Iterables.skip(task.inputs(), 1), task.helpers())) {
            if (other.equals(input) || (other.endsWith("/") && input.startsWith(other))) {
                throw error(
                        task,
                        "it also reads the whole of " + input + (other.equals(input) ? "" : ", in " + other)
                                + ", at the path where its piece goes; name only its other files");
            }
        }
        for (String output : task.outputs()) {
            if (output.endsWith("/")) {
                throw error(task, "its output " + output + " is a directory, and only files can be joined");
            }
        }
    }

    BadInputException error(Task task, String cause) {
        return new BadInputException(location, "task " + task.id() + " cannot be split: " + cause);
    }
}
