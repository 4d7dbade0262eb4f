package dev.farflow.internal.coordinator;

import com.google.common.primitives.Ints;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.reuse.ReuseForecast;
import dev.farflow.internal.journal.History;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteWatcher;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Puts the {@link ReuseForecast} into words, for {@code --dry-run}. */
public final class RerunAnalysis {
    /** For a task that is not {@code certain} to run, the reason is a condition. */
    public record Rerun(String task, boolean certain, String reason) {}

    private final RunScan scan;
    private final TaskGraph graph;
    private final ReuseForecast forecast;
    private final RerunReasons reasons;

    /** The tasks explained so far that are sure to run. */
    private final BitSet certain = new BitSet();

    private RerunAnalysis(RunScan scan) {
        this.scan = scan;
        this.graph = scan.graph;
        this.forecast = scan.forecast();
        this.reasons = new RerunReasons(scan);
    }

    /**
     * What a run would do.
     *
     * @param workflow as far as it is known without running anything
     * @param reruns parents first
     */
    public record Preview(Workflow workflow, List<Rerun> reruns) {}

    /** What {@code run} would run, and why. It changes nothing. */
    public static Preview preview(Submission submission, StateFolder state) throws IOException, InterruptedException {
        try (RemoteSites remoteSites = new RemoteSites(submission.problem().platform(), SiteWatcher.NONE)) {
            remoteSites.visitAll(state);
            Optional<Preview> known =
                    Journal.consult(state, journal -> preview(submission, state, journal, remoteSites));
            return known.isPresent() ? known.get() : preview(submission, state, null, remoteSites);
        }
    }

    private static Preview preview(
            Submission submission, StateFolder state, @Nullable Journal journal, RemoteSites remoteSites)
            throws IOException {
        RunScan scan;
        try {
            scan = new RunScan(
                    submission.problem(),
                    new PlatformModel(submission.problem().platform()),
                    submission.settings(state),
                    journal,
                    remoteSites,
                    new Downloads(state, false),
                    () -> false);
            new AwaitedFiles(scan).expandByEarlierRuns(submission);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
        RerunAnalysis analysis = new RerunAnalysis(scan);
        Map<Integer, Integer> doubts = analysis.forecast.doubts();
        List<Rerun> reruns = new ArrayList<>();
        for (int task : scan.problem.workflow().topologicalOrder()) {
            if (!analysis.forecast.isReused(task)) {
                Rerun rerun = analysis.explain(task);
                analysis.certain.set(task, rerun.certain());
                reruns.add(rerun);
            } else if (doubts.containsKey(task)) {
                reruns.add(analysis.explainDoubt(task, doubts.get(task)));
            }
        }
        return new Preview(scan.problem.workflow(), reruns);
    }

    private Rerun explain(int task) throws IOException {
        Optional<String> objection = reasons.objection(task);
        return objection.isPresent()
                ? new Rerun(id(task), !reasons.isUnchecked(task), objection.get())
                : explainCandidate(task, scan.history.of(task).orElseThrow());
    }

    private Rerun explainDoubt(int task, int other) {
        if (!Ints.contains(graph.parents(task), other)) {
            return mayRun(task, "if " + id(other) + " runs, which needs an output of which no copy is left");
        }
        return Arrays.stream(graph.reads(task))
                .filter(file -> graph.producer(file) == other)
                .mapToObj(file -> mayRun(task, "if " + graph.path(file) + " comes out different"))
                .findFirst()
                .orElse(mayRun(task, "if " + id(other) + ", for which it waits, runs"));
    }

    private Rerun explainCandidate(int task, History.Entry entry) throws IOException {
        Optional<Integer> lost = forecast.lostOutput(task);
        if (lost.isPresent() && forecast.version(lost.get()).orElseThrow().isStream()) {
            return runs(task, reasons.streamNeeded(lost.get()));
        } else if (lost.isPresent()) {
            return ranInABatchJob(entry)
                    ? mayRun(task, "if its node, which only a run can start, no longer has " + graph.path(lost.get()))
                    : runs(task, reasons.lostOutput(lost.get()));
        }
        return reasons.changedInput(task, i -> forecast.version(graph.reads(task)[i]))
                .map(reason -> runs(task, reason))
                .or(() -> streamThatIsWritten(task))
                .or(() -> awaitedThatMayRun(task))
                .or(() -> inputThatMayChange(task))
                .orElse(runs(task, RerunReasons.OTHER_INPUTS));
    }

    /** Nothing can tell whether a stream comes out the same, so its reader runs whenever its writer does. */
    private Optional<Rerun> streamThatIsWritten(int task) {
        return Arrays.stream(graph.reads(task))
                .filter(file -> graph.file(file).kind() == FileSpec.Kind.STREAM
                        && forecast.version(file).isEmpty())
                .filter(file -> certain.get(graph.producer(file)))
                .mapToObj(file -> runs(task, reasons.streamWritten(file)))
                .findFirst();
    }

    private Optional<Rerun> awaitedThatMayRun(int task) {
        return Arrays.stream(graph.after(task))
                .filter(awaited -> !forecast.isReused(awaited))
                .mapToObj(awaited -> forecast.willRun(awaited)
                        ? runs(task, "it waits for " + id(awaited) + ", which runs")
                        : mayRun(task, "if " + id(awaited) + ", for which it waits, runs"))
                .max(Comparator.comparing(Rerun::certain));
    }

    private Optional<Rerun> inputThatMayChange(int task) {
        return Arrays.stream(graph.reads(task))
                .filter(file -> forecast.version(file).isEmpty())
                .mapToObj(file -> mayRun(task, "if " + graph.path(file) + " comes out different"))
                .findFirst();
    }

    private boolean ranInABatchJob(History.Entry entry) {
        return scan.problem
                .platform()
                .findSite(entry.site())
                .map(Site::access)
                .map(Access::agents)
                .filter(agents -> !(agents instanceof Access.OnLoginHost || agents instanceof Access.OnNamedHosts))
                .isPresent();
    }

    private Rerun runs(int task, String reason) {
        return new Rerun(id(task), true, reason);
    }

    private Rerun mayRun(int task, String condition) {
        return new Rerun(id(task), false, condition);
    }

    private String id(int task) {
        return graph.task(task).id();
    }
}
