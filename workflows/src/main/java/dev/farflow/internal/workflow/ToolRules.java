package dev.farflow.internal.workflow;

import java.util.List;
import java.util.Set;

/**
 * The extra facts about a workflow that was listed by another tool, such as make.
 *
 * @param file the tool's file, relative to the workflow's folder
 * @param jobs one for each task
 * @param serial whether the tool runs the tasks one at a time, in the order of their numbers
 * @param excluded paths that the user wants no job to see
 * @param siteFiles what the sites add to the folder, as the tool saw it
 * @param temporary outputs that the tool would delete, and that only their readers therefore see
 * @param consulted paths that the tool looked at to decide which jobs follow those that have run, other than their outputs. That of
 *     a directory which it listed ends in a slash
 */
public record ToolRules(
        String file,
        List<JobTraits> jobs,
        boolean serial,
        List<String> excluded,
        SiteOnlyFiles siteFiles,
        Set<String> temporary,
        Set<String> consulted) {}
