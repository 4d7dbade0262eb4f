package dev.farflow.internal.format;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.LargestNode;
import dev.farflow.internal.workflow.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Everything besides the file and its folder that affects how a workflow is read.
 *
 * @param params values that replace those under {@code params}
 * @param targets paths, task keys or task ids; if there are any, they replace {@code results}
 * @param siteData each site's {@code data}, by the site's name
 * @param delivered paths that earlier runs delivered to the workflow's folder
 * @param remoteSites whether any site is remote, and so may have an absolute input that this machine lacks
 * @param excluded inputs that patterns skip, and that no task may name
 * @param uris looks up the files that URIs name
 * @param included paths or patterns that every job of another tool's file gets as helpers
 * @param warnings receives each warning
 * @param maxTasks how many tasks the rules may expand to
 */
public record ReadOptions(
        Map<String, String> params,
        List<String> targets,
        Map<String, FileTree> siteData,
        Set<String> delivered,
        boolean remoteSites,
        List<String> excluded,
        UriFiles uris,
        List<String> included,
        Consumer<String> warnings,
        long maxTasks,
        LargestNode largestNode) {
    public static final ReadOptions DEFAULT = new ReadOptions(Map.of(), List.of(), Map.of(), Set.of(), false);

    /** Options that exclude nothing and refuse URIs. */
    public ReadOptions(
            Map<String, String> params,
            List<String> targets,
            Map<String, FileTree> siteData,
            Set<String> delivered,
            boolean remoteSites) {
        this(params, targets, siteData, delivered, remoteSites, List.of());
    }

    /** Options that refuse URIs. */
    public ReadOptions(
            Map<String, String> params,
            List<String> targets,
            Map<String, FileTree> siteData,
            Set<String> delivered,
            boolean remoteSites,
            List<String> excluded) {
        this(
                params,
                targets,
                siteData,
                delivered,
                remoteSites,
                excluded,
                UriFiles.NONE,
                List.of(),
                warning -> {},
                SizeLimit.MAX_TASKS,
                LargestNode.thisMachine());
    }

    public ReadOptions withUris(UriFiles files) {
        return new ReadOptions(
                params,
                targets,
                siteData,
                delivered,
                remoteSites,
                excluded,
                files,
                included,
                warnings,
                maxTasks,
                largestNode);
    }

    public ReadOptions withSites(Map<String, FileTree> data, boolean anyRemote) {
        return new ReadOptions(
                params, targets, data, delivered, anyRemote, excluded, uris, included, warnings, maxTasks, largestNode);
    }

    public ReadOptions withLargestNode(LargestNode node) {
        return new ReadOptions(
                params, targets, siteData, delivered, remoteSites, excluded, uris, included, warnings, maxTasks, node);
    }

    public ReadOptions withDelivered(Set<String> paths) {
        return new ReadOptions(
                params,
                targets,
                siteData,
                paths,
                remoteSites,
                excluded,
                uris,
                included,
                warnings,
                maxTasks,
                largestNode);
    }

    public ReadOptions including(List<String> paths) {
        return new ReadOptions(
                params,
                targets,
                siteData,
                delivered,
                remoteSites,
                excluded,
                uris,
                paths,
                warnings,
                maxTasks,
                largestNode);
    }

    public ReadOptions withWarnings(Consumer<String> reader) {
        return new ReadOptions(
                params,
                targets,
                siteData,
                delivered,
                remoteSites,
                excluded,
                uris,
                included,
                reader,
                maxTasks,
                largestNode);
    }

    public ReadOptions withMaxTasks(long most) {
        return new ReadOptions(
                params,
                targets,
                siteData,
                delivered,
                remoteSites,
                excluded,
                uris,
                included,
                warnings,
                most,
                largestNode);
    }

    /** For a format that can only be read whole. {@code reason} starts the error message. */
    void refuseSelection(Path file, String reason) {
        if (!targets.isEmpty() || !params.isEmpty() || !excluded.isEmpty() || !included.isEmpty()) {
            throw new BadInputException(
                    new Location(file.toString(), 0),
                    reason + "; leave out the targets and --param, and --include or exclude nothing");
        }
    }

    /** The options for jobs that a tool has listed, without the parameters, targets, exclusions and inclusions. */
    ReadOptions forListedJobs() {
        return new ReadOptions(
                Map.of(),
                List.of(),
                siteData,
                delivered,
                remoteSites,
                List.of(),
                uris,
                List.of(),
                warnings,
                maxTasks,
                largestNode);
    }
}
