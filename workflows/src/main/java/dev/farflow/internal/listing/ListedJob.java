package dev.farflow.internal.listing;

import java.util.List;
import java.util.Map;

/**
 * One job as a tool lists it. Paths are literal, and relative to the file's folder or absolute; a directory's ends in a
 * slash.
 *
 * @param script Bash, run as a task's {@code run} is
 * @param settings further keys of a task in our own format, as strings, lists and maps
 * @param line in the tool's file, or 0
 */
public record ListedJob(
        String id,
        String kind,
        String script,
        List<String> inputs,
        List<String> helpers,
        List<String> outputs,
        List<String> after,
        Map<String, Object> settings,
        int line) {}
