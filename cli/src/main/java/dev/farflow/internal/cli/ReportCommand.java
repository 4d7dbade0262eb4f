package dev.farflow.internal.cli;

import dev.farflow.internal.coordinator.Sources;
import dev.farflow.internal.detach.RunAccess;
import dev.farflow.internal.report.ReportContents;
import dev.farflow.internal.report.ReportPage;
import dev.farflow.internal.report.ReportTables;
import dev.farflow.internal.report.RunSection;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(name = "report", description = "Writes the latest run, or a Montage benchmark, as one HTML page.")
final class ReportCommand implements Subcommand {
    @CommandLine.Parameters(
            arity = "0..1",
            paramLabel = "DIR",
            description = "A workflow's folder, or the --out of bench montage (default: the current folder).")
    Path folder = Path.of("");

    @CommandLine.Option(names = "--run", paramLabel = "N", description = "An earlier run, by its number.")
    @Nullable
    Long run;

    @CommandLine.Option(
            names = {"-o", "--out"},
            paramLabel = "FILE",
            description = "The file to write (default: report.html in DIR).")
    @Nullable
    Path out;

    @CommandLine.Option(
            names = "--csv",
            paramLabel = "DIR",
            description = "Also write tasks.csv, transfers.csv and links.csv there.")
    @Nullable
    Path csv;

    @CommandLine.Mixin
    RecordOptions records;

    @Override
    public int execute(Invocation invocation) throws IOException {
        Path subject = invocation.folder().resolve(folder).normalize();
        if (!Files.isDirectory(subject)) {
            throw new BadInputException(folder + " is not a folder; name the one in which the workflow lies");
        }
        Path tableFolder = csv == null ? null : invocation.folder().resolve(csv).normalize();
        if (tableFolder != null && Files.exists(tableFolder) && !Files.isDirectory(tableFolder)) {
            throw new BadInputException("--csv names a folder, and " + csv + " is a file");
        }
        StateFolder state = records.stateOption.state(subject, invocation);
        Path page = destination(invocation, subject);
        Destination.SourceFinder sources = () -> new Sources().addRecorded(state, subject);
        new Destination("--out", page).checkReplaceable(sources, ReportPage::isReport);
        if (tableFolder != null && Files.exists(tableFolder)) {
            for (ReportTables.Table table : ReportTables.TABLES) {
                new Destination("--csv", tableFolder.resolve(table.name()))
                        .checkReplaceable(sources, head -> head.startsWith(table.header()));
            }
        }
        ReportContents contents = read(subject, state);
        Files.writeString(page, ReportPage.of(contents));
        List<Path> tables = tableFolder == null ? List.of() : ReportTables.write(contents, tableFolder);
        records.print(
                invocation, () -> "Report: " + page + (tables.isEmpty() ? "" : "\nTables: " + tableFolder), json -> {
                    json.writeStringField("report", page.toString());
                    json.writeArrayFieldStart("tables");
                    for (Path table : tables) {
                        json.writeString(table.toString());
                    }
                    json.writeEndArray();
                });
        return Main.SUCCEEDED;
    }

    private ReportContents read(Path subject, StateFolder state) throws IOException {
        if (records.stateOption.folder != null || !ReportContents.isBenchmark(subject)) {
            try (RunAccess access = RunAccess.to(state)) {
                return ReportContents.of(access.consult(journal -> RunSection.read(journal, state, run))
                        .orElseThrow(() -> RecordOptions.nothingRecorded(state)));
            }
        } else if (run != null) {
            throw new BadInputException("a benchmark has one run for each strategy, so --run does not apply");
        }
        return ReportContents.ofBenchmark(subject);
    }

    private Path destination(Invocation invocation, Path subject) throws IOException {
        if (out == null) {
            Path usual = subject.resolve(ReportPage.USUAL_NAME);
            if (ReportPage.isTaken(usual)) {
                throw new BadInputException(usual + " is not a report of Farflow's; name another file with --out");
            }
            return usual;
        }
        if (out.toString().equals("-")) {
            throw new BadInputException("--out - must name a file in a folder that exists");
        }
        return invocation.folder().resolve(out).normalize();
    }
}
