package dev.farflow.internal.cli;

import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.experiment.Experiment;
import dev.farflow.internal.montage.Sky;
import dev.farflow.internal.output.BenchSummary;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.FailureText;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.provider.SiteProbe;
import dev.farflow.internal.report.ReportPage;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
        name = "montage",
        description = "Makes a mosaic with the real Montage programs, once under each strategy, from empty stores.")
final class MontageCommand implements Subcommand {
    private static final int DEFAULT_SITES = 4;
    private static final int DEFAULT_SLOTS = 2;

    @Option(names = "--images", paramLabel = "DIR", description = "A folder of FITS images.")
    @Nullable
    Path images;

    @Option(names = "--header", paramLabel = "FILE", description = "The region to cover (default: all of the images).")
    @Nullable
    Path header;

    @Option(names = "--synthetic", paramLabel = "N", description = "Use N synthetic images with 2MASS geometry.")
    @Nullable
    Integer synthetic;

    @Option(
            names = {"-o", "--out"},
            paramLabel = "DIR",
            required = true,
            description = "Where the workflow and each strategy's mosaic go.")
    Path out = Path.of("");

    @Option(
            names = "--strategy",
            paramLabel = "NAME",
            split = ",",
            completionCandidates = PlanningOptions.Strategies.class,
            description = "Any of ${COMPLETION-CANDIDATES} (default: random and the default strategy).")
    List<String> strategies = List.of("random", PlanOptions.DEFAULT_STRATEGY);

    @CommandLine.Mixin
    PlanningOptions planning;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        BenchOutput.checkNotReplaced(invocation, out, images);
        BenchOutput.checkNotReplaced(invocation, out, header);
        BenchOutput.checkNotReplaced(invocation, out, planning.sites);
        Platform platform =
                SiteProbe.fillIn(planning.platform(invocation, () -> Platform.uniform(DEFAULT_SITES, DEFAULT_SLOTS)));
        Experiment experiment = new Experiment(
                sky(invocation),
                invocation.resolve(out),
                platform,
                strategies.stream().distinct().map(planning::with).toList());
        List<Experiment.Trial> trials = experiment.run(planning.trialRunner(invocation));
        RunReport last = trials.get(trials.size() - 1).report();
        Console console = invocation.console();
        FailureText.of(last).forEach(console::error);
        BenchSummary summary = new BenchSummary(experiment.job(), trials);
        Optional<Path> page = ReportPage.leaveIn(invocation.resolve(out), trials);
        if (planning.json) {
            console.printJson(summary::writeJson);
        } else {
            console.print(summary.text());
            page.ifPresent(file -> console.print("Report: " + file));
        }
        return Invocation.exitCode(last);
    }

    private Sky sky(Invocation invocation) {
        if (images != null && synthetic == null) {
            return new Sky.Images(invocation.resolve(images), header == null ? null : invocation.resolve(header));
        }
        if (images == null && synthetic != null && header == null) {
            return new Sky.Synthetic(synthetic, planning.seed);
        }
        throw new BadInputException("give either --images DIR, with or without --header FILE, or --synthetic N");
    }
}
