package dev.farflow.internal.lineage;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The steps that led to a file, or that followed from it: each once, the nearest first. */
public record Lineage(RecordedFile file, boolean forward, List<Step> steps) {
    /** The one step that counts as having made each file. */
    public Map<RecordedFile, Step> makers() {
        Map<RecordedFile, Step> makers = new HashMap<>();
        for (Step step : steps) {
            step.writes().forEach(written -> makers.merge(written, step, (a, b) -> a.id() > b.id() ? a : b));
        }
        return makers;
    }

    /** Every file that a step read or wrote, after the one that was asked about. */
    public Set<RecordedFile> files() {
        Set<RecordedFile> files = new LinkedHashSet<>(List.of(file));
        for (Step step : steps) {
            files.addAll(step.writes());
            files.addAll(step.reads());
        }
        return files;
    }

    /** Going back, the inputs at which it starts. Going forward, the outputs at which it stops. */
    public List<RecordedFile> ends() {
        Set<RecordedFile> ends = new LinkedHashSet<>();
        steps.forEach(step -> ends.addAll(forward ? step.writes() : step.reads()));
        steps.forEach(step -> (forward ? step.reads() : step.writes()).forEach(ends::remove));
        return List.copyOf(ends);
    }
}
