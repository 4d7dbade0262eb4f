package dev.farflow.internal.core.reuse;

import dev.farflow.internal.content.Version;
import java.util.HashMap;
import java.util.Map;

/**
 * What earlier runs and the user have left of some tasks and files.
 *
 * @param inputs the version of each file that no task makes
 * @param candidates the last success of each task that has passed {@link ReuseRule#screen}
 * @param results what lies at each result's path in the workflow's folder
 * @param published by file and then by store, the same for the places at which it is published
 * @param claims by task, the store of the node at which a killed run's attempt can be claimed
 */
public record RecoveredState(
        Map<Integer, Version> inputs,
        Map<Integer, LastSuccess> candidates,
        Map<Integer, FoundResult> results,
        Map<Integer, Map<Integer, FoundResult>> published,
        Map<Integer, Integer> claims) {
    /** Of no task or file. */
    public static final RecoveredState NONE = new RecoveredState(Map.of(), Map.of(), Map.of(), Map.of(), Map.of());

    /** This, and what was left of further tasks and files. */
    public RecoveredState plus(RecoveredState more) {
        return new RecoveredState(
                union(inputs, more.inputs),
                union(candidates, more.candidates),
                union(results, more.results),
                union(published, more.published),
                union(claims, more.claims));
    }

    private static <V> Map<Integer, V> union(Map<Integer, V> some, Map<Integer, V> more) {
        if (some.isEmpty()) {
            return more;
        }
        Map<Integer, V> all = new HashMap<>(some);
        all.putAll(more);
        return all;
    }

    public RecoveredState withClaims(Map<Integer, Integer> found) {
        return new RecoveredState(inputs, candidates, results, published, found);
    }
}
