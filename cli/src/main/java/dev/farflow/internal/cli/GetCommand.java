package dev.farflow.internal.cli;

import dev.farflow.internal.history.inventory.Retrieval;
import dev.farflow.internal.journal.RecordedOutput;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(name = "get", description = "Fetches a file that a task made, also during a run.")
final class GetCommand implements Subcommand {
    @CommandLine.Parameters(paramLabel = "FILE", description = "An intermediate or result, as the workflow names it.")
    String file;

    @CommandLine.Option(
            names = {"-o", "--out"},
            paramLabel = "PATH",
            description = "Where to put it (default: standard output).")
    @Nullable
    Path out;

    @CommandLine.Mixin
    RecordOptions records;

    @CommandLine.Mixin
    SitesOption sites;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        Retrieval retrieval = records.consult(invocation, journal -> {
            if (journal.isLive()) {
                invocation
                        .console()
                        .error(
                                "note: a run is under way, and may yet make this file again; this is its latest version so far");
            }
            return Retrieval.of(
                    journal, records.state(invocation), invocation.folder(), file, sites.resolve(invocation));
        });
        RecordedOutput output = retrieval.output();
        if (out != null && !out.toString().equals("-")) {
            save(retrieval, invocation.folder().resolve(out).normalize(), invocation);
        } else if (output.isDirectory() || records.json) {
            throw new BadInputException(
                    (records.json ? "--json takes standard output" : output.path() + " is a directory")
                            + "; name a place for the copy with --out");
        } else {
            retrieval.copyTo(invocation.console().bytes());
        }
        return Main.SUCCEEDED;
    }

    private void save(Retrieval retrieval, Path place, Invocation invocation) throws IOException, InterruptedException {
        RecordedOutput output = retrieval.output();
        Path target = Files.isDirectory(place) && !output.isDirectory()
                ? place.resolve(Path.of(output.path()).getFileName())
                : place;
        retrieval.copyTo(target);
        if (target.startsWith(invocation.folder())) {
            invocation
                    .console()
                    .error("note: a workflow's pattern that matches "
                            + invocation.folder().relativize(target) + " may take this copy for an input");
        }
        records.print(invocation, () -> "Wrote " + target, json -> {
            json.writeStringField("path", output.path());
            json.writeStringField("digest", output.version().digest());
            json.writeNumberField("bytes", output.version().bytes());
            json.writeStringField("out", target.toString());
        });
    }
}
