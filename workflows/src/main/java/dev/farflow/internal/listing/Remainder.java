package dev.farflow.internal.listing;

import java.util.List;

/**
 * What a list of jobs depends on, if some of its jobs' outputs decide which other jobs there are.
 *
 * @param outputs those that must be made before more jobs can be listed
 * @param consulted other paths that the tool looked at to decide. That of a directory which it listed ends in a slash
 * @param loaded the files of the folder that define the workflow, and so must stay as they are between listings
 */
public record Remainder(List<Output> outputs, List<String> consulted, List<String> loaded) {
    public static final Remainder NOTHING = new Remainder(List.of(), List.of(), List.of());

    /** An output, and the kind of the jobs that wait for it. */
    public record Output(String path, String kind) {}
}
