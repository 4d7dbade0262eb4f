package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.diagnostics.RunLog;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a run's start, notices, progress and end to its diagnostic log, and passes events on to the client. */
final class LoggingListener implements RunListener, AutoCloseable {
    private static final double PROGRESS_INTERVAL_SECONDS = 60;
    private static final Predicate<String> NAMES_A_SECRET =
            Pattern.compile("(?i)token|secret|passw|credential|key").asPredicate();

    private final RunLog log = RunLog.begin();
    private final StateFolder state;
    private final RunListener client;
    private double nextProgressSeconds = PROGRESS_INTERVAL_SECONDS;
    private boolean loaded;

    LoggingListener(StateFolder state, RunListener client) {
        this.state = state;
        this.client = client;
        hideSecretsAmong(System.getenv());
        log.info("loading the workflow, in process " + ProcessHandle.current().pid() + " with Java "
                + Runtime.version());
    }

    /** Opens the file. It throws only what the run itself would, if the state folder cannot be used or is in use. */
    void started(Submission submission) throws IOException {
        loaded = true;
        Workflow workflow = submission.problem().workflow();
        for (int task = 0; task < workflow.taskCount(); task++) {
            hideSecretsOf(workflow.task(task).command());
        }
        log.info("starting " + submission.title() + ": " + submission.taskCount() + " tasks");
        if (submission.partial().isPresent()) {
            log.info("only inputs have changed, so it takes in " + workflow.taskCount() + " of them");
        }
        for (Site site : submission.problem().platform().sites()) {
            log.info((site.remote() ? "remote" : "local") + " site " + site.name() + ": "
                    + site.nodes().size() + " nodes, " + site.slots() + " slots");
        }
        openWith(submission.lock(state));
    }

    private void hideSecretsOf(Command command) {
        command.environment().values().forEach(log::hide);
        command.inherited().values().forEach(log::hide);
        // The other parameters and foreach values are parts of the paths and task ids that the log is about.
        hideSecretsAmong(command.variables());
    }

    private void hideSecretsAmong(Map<String, String> variables) {
        variables.forEach((name, value) -> {
            if (NAMES_A_SECRET.test(name)) {
                log.hide(value);
            }
        });
    }

    /** Taking the lock makes the folder private, and shows that no other run is writing a log in it. */
    private void openWith(FolderLock lock) throws IOException {
        try (lock) {
            log.openIn(state.logs().resolve("runs"));
        }
    }

    @Override
    public void progressed(Progress progress, double elapsedSeconds) {
        if (elapsedSeconds >= nextProgressSeconds) {
            nextProgressSeconds = elapsedSeconds + PROGRESS_INTERVAL_SECONDS;
            log.info(progress.done() + " of " + progress.total() + " tasks done, " + progress.running() + " running");
        }
        client.progressed(progress, elapsedSeconds);
    }

    @Override
    public void finished(String task, String site, String node, double seconds) {
        client.finished(task, site, node, seconds);
    }

    @Override
    public void grown(List<Task> added) {
        added.forEach(task -> hideSecretsOf(task.command()));
        client.grown(added);
    }

    @Override
    public void taskEnded(TaskOutcome outcome) {
        client.taskEnded(outcome);
    }

    @Override
    public void noticed(String message) {
        log.info(message);
        client.noticed(message);
    }

    void ended(RunReport report) {
        Outcome outcome = report.outcome();
        report.remarks().forEach(remark -> log.info(remark.message()));
        // Without the tasks' output, which may hold anything.
        outcome.failures().forEach(failure -> log.error(failure.message(), null));
        log.info(describeEnd(report.run(), outcome));
    }

    static String describeEnd(long run, Outcome outcome) {
        Outcome.Tally tasks = outcome.tasks();
        return "run " + run + " " + outcome.status() + ": " + tasks.ran() + " ran, " + tasks.reused() + " reused, "
                + tasks.failed() + " failed, " + tasks.skipped() + " skipped";
    }

    /** Logs the exception that ended the run. If loading was cancelled or met bad input, no file is made. */
    void failed(Throwable cause) {
        RunError error = RunError.of(cause);
        if (error.kind() == RunError.Kind.INPUT || error.kind() == RunError.Kind.INTERRUPTED) {
            log.info("stopped: " + error.message());
            return;
        }
        log.error("stopped by an error (" + error.kind().label() + ")", cause);
        try {
            if (!loaded) {
                openWith(FolderLock.takeForRun(state, "a workflow that could not be loaded"));
            }
        } catch (IOException | BadInputException e) {
            cause.addSuppressed(e);
        }
    }

    /** Null if the log has no file. */
    @Nullable
    Path path() {
        return log.path().orElse(null);
    }

    @Override
    public void close() {
        log.close();
    }
}
