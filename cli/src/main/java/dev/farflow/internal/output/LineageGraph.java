package dev.farflow.internal.output;

import dev.farflow.internal.lineage.Lineage;
import dev.farflow.internal.lineage.RecordedFile;
import dev.farflow.internal.lineage.Step;
import dev.farflow.internal.unit.Units;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.Map;

/** A lineage in Graphviz's language: a box for each step, a page for each file, and arrows as the data flowed. */
public record LineageGraph(Lineage lineage) {
    public void write(Writer out) throws IOException {
        out.write("digraph lineage {\n  rankdir=LR\n  node [shape=note]\n");
        Map<RecordedFile, String> names = new HashMap<>();
        for (RecordedFile file : lineage.files()) {
            String name = "f" + names.size();
            names.put(file, name);
            out.write("  " + name + " [label=" + PlanGraph.label(file.path(), LineageText.shortDigest(file))
                    + (file.equals(lineage.file()) ? ", style=bold]\n" : "]\n"));
        }
        for (Step step : lineage.steps()) {
            String name = "t" + step.id();
            out.write("  " + name + " [shape=box, style=\"filled,rounded\", label="
                    + PlanGraph.label(step.task(), step.site() + ", " + Units.formatSeconds(step.seconds())) + "]\n");
            for (RecordedFile read : step.reads()) {
                out.write("  " + names.get(read) + " -> " + name + "\n");
            }
            for (RecordedFile written : step.writes()) {
                out.write("  " + name + " -> " + names.get(written) + "\n");
            }
        }
        out.write("}\n");
    }
}
