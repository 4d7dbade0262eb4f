package dev.farflow.internal.cli;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.montage.Sky;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.FailureText;
import dev.farflow.internal.output.PaperRecords;
import dev.farflow.internal.output.PaperText;
import dev.farflow.internal.paper.Configuration;
import dev.farflow.internal.paper.ExperimentDesign;
import dev.farflow.internal.paper.ExperimentResults;
import dev.farflow.internal.paper.ExperimentRunner;
import dev.farflow.internal.paper.StrategyVariant;
import dev.farflow.internal.provider.SiteProbe;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
        name = "paper",
        description = "Repeats the paper's experiment on a synthetic sky, and sets the results beside its figures.")
final class PaperCommand implements Subcommand {
    @Option(
            names = "--images",
            paramLabel = "N",
            description = "How many images; the paper has 28 and 309 (default: ${DEFAULT-VALUE}).")
    int images = 28;

    @Option(
            names = {"-o", "--out"},
            paramLabel = "DIR",
            required = true,
            description = "Where the workflow, the mosaics and the results go.")
    Path out = Path.of("");

    @Option(
            names = "--strategy",
            paramLabel = "NAME",
            split = ",",
            completionCandidates = PlanningOptions.Strategies.class,
            description =
                    "Any of ${COMPLETION-CANDIDATES}, auto-no-repeat and one-site (default: random, strip-metis, auto-no-repeat and auto).")
    List<String> strategies = List.of("random", "strip-metis", StrategyVariant.WITHOUT_REPEATS, "auto");

    @Option(
            names = "--configurations",
            paramLabel = "SITES-CORES",
            split = ",",
            description = "Any of 4-96, 3-72, 3-48, 2-48 and 2-24 (default: all, unless --sites is given).")
    @Nullable
    List<String> configurations;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "How often to run each, with a new seed (default: ${DEFAULT-VALUE}).")
    int rounds = 3;

    @Option(
            names = "--bandwidth",
            paramLabel = "RATE",
            description = "The rate of every link (default: 100Mbit/s, or the sites file's).")
    @Nullable
    String bandwidth;

    @Option(
            names = "--shrink",
            paramLabel = "FACTOR",
            description = "Divides a replay's sizes and link rates (default: 1).")
    double shrink = 1;

    @Option(
            names = "--only",
            paramLabel = "real|replay",
            description = "Make only this kind of run after the calibration.")
    @Nullable
    String only;

    @CommandLine.Mixin
    PlanningOptions planning;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        Console console = invocation.console();
        BenchOutput.checkNotReplaced(invocation, out, planning.sites);
        Path folder = invocation.resolve(out);
        ExperimentDesign design = new ExperimentDesign(
                configurations(invocation),
                strategies.stream()
                        .distinct()
                        .map(name -> StrategyVariant.named(name, planning::with))
                        .toList(),
                rounds,
                shrink,
                onlyKind(),
                Platform.local().site(0).slots());
        console.error(PaperText.announcement(design));
        ExperimentResults results = new ExperimentRunner(
                        new Sky.Synthetic(images, planning.seed),
                        folder,
                        design,
                        planning.trialRunner(invocation),
                        sample -> console.error(PaperText.describe(sample)))
                .run();

        FailureText.of(results.last()).forEach(console::error);
        if (results.error() != null) {
            console.error(results.error());
        }
        PaperRecords records = new PaperRecords(results);
        records.writeCsv(folder.resolve("results.csv"));
        try (OutputStream file = Files.newOutputStream(folder.resolve("results.json"))) {
            new Console(file, OutputStream.nullOutputStream(), false).printJson(records::writeJson);
        }
        if (planning.json) {
            console.printJson(records::writeJson);
        } else {
            console.print(
                    PaperText.results(results) + "\nResults: " + folder.resolve("results.csv") + " and results.json");
        }
        return results.differingMosaic() == null && results.error() == null
                ? Invocation.exitCode(results.last())
                : Main.FAILED;
    }

    private List<Configuration> configurations(Invocation invocation) throws IOException, InterruptedException {
        List<Configuration> chosen = Configuration.OF_THE_PAPER;
        if (planning.sites != null && configurations != null) {
            throw new BadInputException("give either --sites or --configurations");
        } else if (planning.sites != null) {
            chosen = List.of(
                    new Configuration(SiteProbe.fillIn(planning.platform(invocation, Platform::local)), Map.of()));
        } else if (configurations != null) {
            chosen =
                    configurations.stream().distinct().map(Configuration::named).toList();
        }
        if (bandwidth == null) {
            return chosen;
        }
        double rate = Units.parseBandwidth(bandwidth);
        return chosen.stream()
                .map(configuration -> configuration.atBandwidth(rate))
                .toList();
    }

    private ExperimentDesign.@Nullable Kind onlyKind() {
        return only == null
                ? null
                : switch (only) {
                    case "real" -> ExperimentDesign.Kind.REAL;
                    case "replay" -> ExperimentDesign.Kind.REPLAY;
                    default -> throw new BadInputException("--only takes real or replay, not " + Spelling.quote(only));
                };
    }
}
