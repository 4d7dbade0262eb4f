package dev.farflow.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.coordinator.FastPath;
import dev.farflow.internal.coordinator.PartialRunException;
import dev.farflow.internal.coordinator.RerunAnalysis;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.detach.CurrentRun;
import dev.farflow.internal.detach.Detacher;
import dev.farflow.internal.detach.EndCommand;
import dev.farflow.internal.detach.Ending;
import dev.farflow.internal.detach.HomeTakeover;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.DetachedSummary;
import dev.farflow.internal.output.DryRun;
import dev.farflow.internal.pegasus.PegasusFile;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(name = "run", description = "Plans a workflow, runs it, and reports what crossed between sites.")
final class RunCommand implements Subcommand {
    @CommandLine.Mixin
    WorkflowOptions workflow;

    @CommandLine.Option(
            names = {"-k", "--keep-going"},
            description = "After a failure, run everything that does not depend on it.")
    boolean keepGoing;

    @CommandLine.Mixin
    ForceOptions forcing;

    @CommandLine.Option(
            names = {"-n", "--dry-run"},
            description = "Say which tasks would run and why, and change nothing.")
    boolean dryRun;

    @CommandLine.Option(
            names = "--detach",
            description = "Return once the run is under way, and leave it going. See attach and cancel.")
    boolean detach;

    @CommandLine.Option(
            names = "--at",
            paramLabel = "SITE",
            description =
                    "Detach, with the coordinator on this site's login host, so that the run needs nothing from this machine.")
    @Nullable
    String site;

    @CommandLine.Option(
            names = "--on-end",
            paramLabel = "COMMAND",
            description = "Bash to run where the coordinator is when the run ends. It is given $FARFLOW_STATUS.")
    @Nullable
    String onEnd;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        StateFolder state = workflow.state(invocation);
        if (dryRun) {
            preview(
                    withOptions(invocation, workflow.submission(invocation, workflow.platform(invocation))),
                    state,
                    invocation.console());
            return Main.SUCCEEDED;
        }
        return detach || site != null ? detach(invocation, state) : attend(invocation, state);
    }

    private int attend(Invocation invocation, StateFolder state) throws IOException, InterruptedException {
        Platform platform = workflow.platform(invocation);
        FastPath fastPath = workflow.fastPath(invocation, platform);
        AtomicReference<@Nullable String> name = new AtomicReference<>();
        Ending ending;
        try {
            FastPath.Unchanged unchanged = forcing.chosen().isNone()
                    ? fastPath.tryToEnd(keepGoing, name::set).orElse(null)
                    : null;
            ending = unchanged != null
                    ? Ending.of(unchanged.outline(), unchanged.report())
                    : coordinate(invocation, state, () -> {
                        Submission submission = load(invocation, platform, fastPath::submission);
                        name.set(submission.problem().workflow().name());
                        return submission;
                    });
        } catch (IOException | RuntimeException e) {
            callOnEnd(name.get(), Ending.of(RunError.of(e)), invocation);
            throw e;
        }
        int exitCode = new EndingPrinter(invocation, state, workflow.planning.json).print(ending);
        callOnEnd(name.get(), ending, invocation);
        return exitCode;
    }

    private static Ending coordinate(Invocation invocation, StateFolder state, Submission.Loader loader)
            throws IOException, InterruptedException {
        AtomicReference<Submission> loaded = new AtomicReference<>();
        Submission.Loader keeping = () -> {
            Submission submission = loader.load();
            loaded.set(submission);
            return submission;
        };
        RunReport report;
        try {
            report = invocation.run(state, keeping);
        } catch (PartialRunException e) {
            // The loader gives a part of the workflow only once.
            report = invocation.run(state, keeping);
        }
        return Ending.of(requireNonNull(loaded.get()).outline(), report);
    }

    /** A workflow that could not even be read has no name, and has had no run. */
    private void callOnEnd(@Nullable String name, Ending ending, Invocation invocation) throws InterruptedException {
        if (onEnd != null && name != null) {
            new EndCommand(onEnd).call(name, ending, workflow.folder(invocation), invocation.console()::error);
        }
    }

    private int detach(Invocation invocation, StateFolder state) throws IOException, InterruptedException {
        Submission submission =
                load(invocation, workflow.platform(invocation), sites -> workflow.submission(invocation, sites));
        // A takeover leaves out the site that is gone, and then nothing can be put there.
        String place = site != null
                        && isRemote(workflow.platform(invocation), site)
                        && !isRemote(submission.problem().platform(), site)
                ? null
                : site;
        AtomicBoolean cancelled = new AtomicBoolean();
        invocation.interrupts().onSignal(() -> cancelled.set(true));
        CurrentRun current = Detacher.start(submission, state, place, onEnd, invocation.console()::error, cancelled);
        EndingPrinter printer = new EndingPrinter(invocation, state, workflow.planning.json);
        Ending ending = current.ending();
        if (ending != null && ending.error() != null) {
            return printer.print(ending);
        }
        DetachedSummary summary = new DetachedSummary(
                submission.problem(),
                place,
                ending != null,
                state.equals(StateFolder.in(invocation.folder())) ? null : state.path());
        if (workflow.planning.json) {
            invocation.console().printJson(summary::writeJson);
        } else {
            invocation.console().print(summary.text());
        }
        return Main.SUCCEEDED;
    }

    private static boolean isRemote(Platform platform, String site) {
        return platform.findSite(site).filter(Site::remote).isPresent();
    }

    private Submission load(Invocation invocation, Platform platform, HomeTakeover.Loader reader)
            throws IOException, InterruptedException {
        return HomeTakeover.load(
                workflow.state(invocation),
                platform,
                sites -> withOptions(invocation, reader.load(sites)),
                invocation.console()::error);
    }

    private Submission withOptions(Invocation invocation, Submission submission) {
        Problem problem = submission.problem();
        if (problem.workflow().isTrace() && isPegasus(invocation)) {
            throw new BadInputException(
                    workflow.file
                            + " is a Pegasus workflow, and Farflow does not resolve Pegasus's catalogs; plan, compare or replay it, or start a workflow of your own from it with farflow convert");
        } else if (problem.workflow().isTrace()) {
            throw new BadInputException(workflow.file
                    + " is a trace, whose commands cannot be run; farflow replay runs stand-ins for them");
        }

        forcing.chosen().check(problem.workflow());
        return submission
                .replanning(!workflow.planning.noReplan)
                .keepingGoing(keepGoing)
                .forcing(forcing.chosen());
    }

    private void preview(Submission submission, StateFolder state, Console console)
            throws IOException, InterruptedException {
        if (Files.exists(state.placement())) {
            console.error(
                    "warning: this leaves out the run whose coordinator is at a site, until farflow attach has brought its journal");
        }
        DryRun preview = new DryRun(RerunAnalysis.preview(submission, state));
        if (workflow.planning.json) {
            console.printJson(preview::writeJson);
        } else {
            console.print(preview.text());
        }
    }

    private boolean isPegasus(Invocation invocation) {
        return PegasusFile.FORMAT.equalsIgnoreCase(workflow.format)
                || PegasusFile.recognises(invocation.resolve(workflow.file));
    }
}
