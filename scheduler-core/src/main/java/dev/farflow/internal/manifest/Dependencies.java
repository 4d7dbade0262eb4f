package dev.farflow.internal.manifest;

import dev.farflow.internal.format.Observations;
import dev.farflow.internal.journal.Digests;
import java.util.List;
import java.util.Map;

/**
 * What a run found outside its journal.
 *
 * @param answers what the reading of the workflow learnt of folders and variables
 * @param files those whose content counted
 * @param absent the outputs that are not delivered and that the workflow's folder did not have, by their paths from there
 * @param replicas the keys of the results that stay in stores
 * @param places the {@link Places} of the files, and of the results that stay
 */
public record Dependencies(
        Map<Observations.Question, String> answers,
        List<FileFact> files,
        List<String> absent,
        List<String> replicas,
        String places) {
    /** The same, with the stamps that have been learnt since. */
    public Dependencies restamped(Digests digests) {
        return new Dependencies(
                answers, files.stream().map(file -> file.restamped(digests)).toList(), absent, replicas, places);
    }
}
