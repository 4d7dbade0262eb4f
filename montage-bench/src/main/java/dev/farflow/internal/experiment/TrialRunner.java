package dev.farflow.internal.experiment;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Runner;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.montage.MontageJob;
import dev.farflow.internal.montage.MosaicPicture;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/**
 * Makes a benchmark's measured runs. Each starts from empty stores, and leaves only its results, journal and logs.
 *
 * @param replan whether a strategy may correct its plan during a run
 * @param warnings told of remote stores that could not be emptied
 */
public record TrialRunner(Runner runner, boolean replan, Consumer<String> warnings) {
    /** The run of a plan that these options made. A benchmark uploads nothing, whatever the sites file says. */
    public Submission submission(Problem problem, Plan plan, PlanOptions options) {
        Platform platform = problem.platform();
        return new Submission(
                        platform.equals(platform.withoutUploads())
                                ? problem
                                : Problem.of(problem.workflow(), platform.withoutUploads()),
                        options)
                .following(plan)
                .replanning(replan);
    }

    /** Runs the Montage workflow, with its results and its state in the given folder. */
    public Experiment.Trial run(MontageJob job, Submission measured, Path results)
            throws IOException, InterruptedException {
        Problem problem = measured.problem();
        StateFolder state = StateFolder.in(results);
        TrialStores stores = new TrialStores(problem, state);
        Path mosaic = results.resolve(job.mosaic());
        Path picture = results.resolve("mosaic.png");
        stores.emptyLocal();
        for (Path earlier : List.of(state.path(), mosaic, picture)) {
            Trees.delete(earlier);
        }
        RunReport report = runner.run(state, () -> measured.deliveringTo(results));
        if (report.succeeded() && !problem.platform().resultsComeHome()) {
            report = fetchResults(report, problem, results);
        }
        stores.emptyRemote(warnings);
        if (report.succeeded()) {
            MosaicPicture.write(mosaic, picture);
            stores.emptyLocal();
        }
        return new Experiment.Trial(report, mosaic, picture);
    }

    /**
     * Brings home the results that the measured run left at the sites, by a second run that reuses its tasks. The
     * journal is then put back, so that {@code report} and {@code status} show the measured run.
     *
     * @return the measured run's report, marked as failed or cancelled if the results did not come
     */
    private RunReport fetchResults(RunReport measured, Problem problem, Path results)
            throws IOException, InterruptedException {
        StateFolder state = StateFolder.in(results);
        Submission fetch = new Submission(
                        withResultsAtHome(problem.workflow(), problem.platform()),
                        new PlanOptions("random", PlanOptions.DEFAULT_SEED))
                .titled("fetching the mosaic")
                .deliveringTo(results);
        Path measuredJournal = Files.copy(state.journal(), state.path().resolve("measured.sqlite"));
        try {
            Outcome outcome = runner.run(state, () -> fetch).outcome();
            return outcome.status() == Outcome.Status.SUCCEEDED
                    ? measured
                    : withoutResults(
                            measured,
                            outcome.status(),
                            outcome.failures().stream()
                                    .map(Failure::message)
                                    .findFirst()
                                    .orElse("interrupted"));
        } catch (CancellationException e) {
            return withoutResults(measured, Outcome.Status.CANCELLED, "interrupted");
        } catch (IOException e) {
            return withoutResults(
                    measured, Outcome.Status.FAILED, RunError.of(e).message());
        } finally {
            Files.move(measuredJournal, state.journal(), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static Problem withResultsAtHome(Workflow workflow, Platform platform) {
        return Problem.of(
                workflow,
                new Platform(platform.sites(), platform.network(), platform.home(), platform.inputsEverywhere(), true));
    }

    private static RunReport withoutResults(RunReport measured, Outcome.Status status, String cause) {
        return new RunReport(
                measured.strategy(),
                measured.outcome()
                        .endedBy(status, Failure.of(Failure.Kind.TRANSFER, "could not fetch the mosaic: " + cause)),
                measured.elapsedSeconds(),
                measured.emulated(),
                measured.sharedCores(),
                measured.plannedBytes(),
                measured.run(),
                measured.remarks(),
                measured.published());
    }
}
