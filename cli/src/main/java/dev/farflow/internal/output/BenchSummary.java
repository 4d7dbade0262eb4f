package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.experiment.Experiment;
import dev.farflow.internal.montage.MontageJob;
import dev.farflow.internal.unit.Units;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** The strategies of a Montage experiment side by side, as text or JSON. */
public record BenchSummary(MontageJob job, List<Experiment.Trial> trials) {
    public String text() throws IOException {
        StringJoiner text = new StringJoiner("\n");
        text.add("Montage on " + Words.count(job.images(), job.synthetic() ? "synthetic image" : "image") + " ("
                + Words.count(job.overlaps(), "overlap") + ", " + Words.count(job.tiles(), "tile") + "), measured"
                + (trials.get(0).report().emulated() ? " over emulated links:" : ":"));
        Table table = new Table(1, "strategy", "tasks", "across sites", "remote access", "time");
        Set<String> digests = new HashSet<>();
        List<Experiment.Trial> succeeded =
                trials.stream().filter(trial -> trial.report().succeeded()).toList();
        for (Experiment.Trial trial : succeeded) {
            Outcome outcome = trial.report().outcome();
            Traffic traffic = outcome.traffic();
            table.add(
                    trial.report().strategy(),
                    outcome.tasks().ran(),
                    Units.formatBytes(traffic.crossSiteBytes()),
                    Words.percent((double) traffic.remoteReadBytes(), (double) traffic.accessedBytes()),
                    Units.formatSeconds(trial.report().elapsedSeconds()));
            digests.add(Trees.identify(trial.mosaic()).digest());
        }
        text.add(table.toString());
        RunText.sharedCores(trials.get(0).report()).ifPresent(text::add);
        if (succeeded.size() > 1) {
            text.add(digests.size() == 1 ? "The mosaics are identical, byte for byte." : "The mosaics DIFFER.");
        }
        succeeded.forEach(trial ->
                text.add("Mosaic: " + trial.picture() + " and " + trial.mosaic().getFileName()));
        if (succeeded.size() < trials.size()) {
            Experiment.Trial last = trials.get(trials.size() - 1);
            text.add(last.report().strategy() + " did not finish; farflow logs works in "
                    + last.picture().getParent());
        }
        return text.add("Workflow: " + job.workflowFile()).toString();
    }

    public void writeJson(JsonGenerator json) throws IOException {
        RunJson.writeStatus(json, trials.get(trials.size() - 1).report().outcome());
        json.writeBooleanField("synthetic", job.synthetic());
        json.writeStringField("workflow", job.workflowFile().toAbsolutePath().toString());
        json.writeArrayFieldStart("runs");
        for (Experiment.Trial trial : trials) {
            boolean succeeded = trial.report().succeeded();
            json.writeStartObject();
            RunJson.write(json, trial.report());
            json.writeStringField("mosaic", succeeded ? trial.mosaic().toString() : null);
            json.writeStringField("picture", succeeded ? trial.picture().toString() : null);
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
