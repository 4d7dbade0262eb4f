package dev.farflow.internal.cli;

import com.google.common.primitives.Booleans;
import dev.farflow.internal.cwl.result.PlacedOutputs;
import dev.farflow.internal.history.lineage.FileNames;
import dev.farflow.internal.history.lineage.Lineage;
import dev.farflow.internal.journal.RecordedFile;
import dev.farflow.internal.output.LineageGraph;
import dev.farflow.internal.output.LineageJson;
import dev.farflow.internal.output.LineageText;
import dev.farflow.internal.output.ProvDocument;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import picocli.CommandLine;

@CommandLine.Command(name = "lineage", description = "Shows the tasks and files that a file came from, or led to.")
final class LineageCommand implements Subcommand {
    @CommandLine.Parameters(
            paramLabel = "FILE",
            description = "An input, intermediate or result, as the workflow names it.")
    String file;

    @CommandLine.Option(names = "--forward", description = "Show what was made from the file.")
    boolean forward;

    @CommandLine.Option(names = "--prov", description = "Print W3C PROV-JSON.")
    boolean prov;

    @CommandLine.Option(names = "--dot", description = "Print a graph for Graphviz.")
    boolean dot;

    @CommandLine.Mixin
    RecordOptions records;

    @Override
    public int execute(Invocation invocation) throws IOException {
        if (Booleans.countTrue(records.json, prov, dot) > 1) {
            throw new BadInputException("choose one of --json, --prov and --dot");
        }
        // A file that farflow cwl has put in its --outdir has another name in the workflow.
        String name = forward
                ? file
                : new PlacedOutputs(records.state(invocation).cwlResults())
                        .sourceOf(invocation.folder().resolve(file))
                        .orElse(file);
        Lineage lineage = records.consult(invocation, journal -> {
            RecordedFile subject = FileNames.find(journal, invocation.folder(), name);
            return forward ? Lineage.forward(journal, subject) : Lineage.backward(journal, subject);
        });
        if (prov) {
            ProvDocument.write(lineage, invocation.console().out());
        } else if (dot) {
            new LineageGraph(lineage).write(invocation.console().out());
        } else {
            records.print(invocation, new LineageText(lineage)::text, new LineageJson(lineage)::write);
        }
        return Main.SUCCEEDED;
    }
}
