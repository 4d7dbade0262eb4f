package dev.farflow.internal.format;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a workflow's meaning depends on, besides its file and folder.
 *
 * @param params values that replace those under {@code params}
 * @param targets paths, task keys or task ids; if there are any, they replace {@code results}
 * @param siteData each site's {@code data}, by the site's name
 * @param delivered paths that earlier runs delivered; patterns match them only while a task makes them
 * @param remoteSites some site is on another machine, which may have an absolute input that this one lacks
 * @param excluded inputs that patterns pass over, and that no task may name
 * @param uris the files that URIs name
 */
public record ReadOptions(
        Map<String, String> params,
        List<String> targets,
        Map<String, FileTree> siteData,
        Set<String> delivered,
        boolean remoteSites,
        List<String> excluded,
        UriFiles uris) {
    public static final ReadOptions DEFAULT = new ReadOptions(Map.of(), List.of(), Map.of(), Set.of(), false);

    /** With nothing excluded. */
    public ReadOptions(
            Map<String, String> params,
            List<String> targets,
            Map<String, FileTree> siteData,
            Set<String> delivered,
            boolean remoteSites) {
        this(params, targets, siteData, delivered, remoteSites, List.of());
    }

    /** With URIs refused. */
    public ReadOptions(
            Map<String, String> params,
            List<String> targets,
            Map<String, FileTree> siteData,
            Set<String> delivered,
            boolean remoteSites,
            List<String> excluded) {
        this(params, targets, siteData, delivered, remoteSites, excluded, UriFiles.NONE);
    }

    public ReadOptions withUris(UriFiles files) {
        return new ReadOptions(params, targets, siteData, delivered, remoteSites, excluded, files);
    }
}
