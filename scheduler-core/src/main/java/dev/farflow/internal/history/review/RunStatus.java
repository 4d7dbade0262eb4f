package dev.farflow.internal.history.review;

import static java.util.Objects.requireNonNullElse;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.Waits;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RunQueries;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a run stands.
 *
 * @param state running, killed, succeeded, failed or cancelled
 * @param ended null while it runs, and if it was killed
 * @param seconds its time as its summary gave it, which includes its start-up; 0 until it has ended
 * @param ran how many of its tasks have run and succeeded
 * @param unfinished what runs, waits or has failed; after a run, only what failed
 * @param unlisted by state, how many further tasks are unfinished
 */
public record RunStatus(
        long run,
        String workflow,
        String state,
        Instant started,
        @Nullable Instant ended,
        double seconds,
        int total,
        long ran,
        List<TaskState> unfinished,
        Map<String, Integer> unlisted) {

    /**
     * The state is running, waiting, failed, stopped or done. A failure of the run as a whole has no task. Only a task
     * that the user names has details.
     */
    public record TaskState(
            @Nullable String task,
            String state,
            String detail,
            @Nullable TaskDetails details) {
        public TaskState(@Nullable String task, String state, String detail) {
            this(task, state, detail, null);
        }

        boolean isNamed(String name) {
            return task != null && (task.equals(name) || task.startsWith(name + "["));
        }
    }

    /** Refuses a journal in which no run has begun. */
    public static RunStatus read(Journal journal, StateFolder folder) throws IOException {
        return read(journal, folder, null);
    }

    /** The run of this number, or without one the latest. */
    public static RunStatus read(Journal journal, StateFolder folder, @Nullable Long number) throws IOException {
        RunQueries queries = new RunQueries(journal);
        long latest = queries.latestId();
        long run = number == null ? latest : number;
        if (latest == 0) {
            throw new BadInputException("no run is recorded in " + folder.path());
        }
        RunQueries.Run stored = queries.find(run)
                .orElseThrow(() -> new BadInputException(
                        "there is no run " + run + " in " + folder.path() + "; the latest is " + latest));
        boolean live = run == latest && journal.isLive();
        List<TaskState> unfinished = new ArrayList<>();
        if (live) {
            queries.waits().forEach(wait -> unfinished.add(new TaskState(wait.task(), wait.state(), wait.reason())));
        }
        queries.failures(run)
                .forEach(failure -> unfinished.add(new TaskState(failure.task(), "failed", failure.message())));
        return new RunStatus(
                run,
                stored.workflow(),
                requireNonNullElse(stored.status(), live ? "running" : "killed"),
                stored.started(),
                stored.ended(),
                stored.ended() == null
                        ? 0
                        : queries.totals(run)
                                .getOrDefault(
                                        "elapsedSeconds",
                                        Math.max(
                                                        0,
                                                        Duration.between(stored.started(), stored.ended())
                                                                .toMillis())
                                                / 1e3),
                stored.tasks(),
                queries.tasksSucceeded(run),
                unfinished,
                Map.of());
    }

    /** A failed task has its failure's message, once the run has that. */
    public static RunStatus of(LiveStatus live) {
        Overview overview = live.overview();
        Map<String, Integer> unlisted = new HashMap<>(overview.counts());
        Map<@Nullable String, String> messages = new HashMap<>();
        overview.failures().forEach(failure -> messages.putIfAbsent(failure.task(), failure.message()));
        List<TaskState> unfinished = new ArrayList<>();
        for (Waits.Wait wait : overview.tasks()) {
            unlisted.merge(wait.state(), -1, Integer::sum);
            unfinished.add(new TaskState(
                    wait.task(),
                    wait.state(),
                    wait.state().equals("failed") ? messages.getOrDefault(wait.task(), wait.reason()) : wait.reason()));
        }
        overview.failures().stream()
                .filter(failure -> failure.task() == null)
                .forEach(failure -> unfinished.add(new TaskState(null, "failed", failure.message())));
        // A run that has no plan yet has every task before it.
        unlisted.merge(
                "waiting",
                live.isStarting() && overview.counts().isEmpty()
                        ? overview.progress().total()
                        : 0,
                Integer::sum);
        return new RunStatus(
                live.run(),
                live.workflow(),
                "running",
                live.started(),
                null,
                0,
                overview.progress().total(),
                overview.ran(),
                unfinished,
                unlisted);
    }

    /** How many of its tasks are in this state. */
    public long count(String wanted) {
        return unlisted.getOrDefault(wanted, 0)
                + inState(wanted).stream().filter(task -> task.task() != null).count();
    }

    public boolean isUnderWay() {
        return state.equals("running");
    }

    public List<TaskState> inState(String wanted) {
        return unfinished.stream().filter(task -> task.state().equals(wanted)).toList();
    }

    /**
     * The task with this id, or all the tasks of this key.
     *
     * @throws BadInputException with a suggestion, if there is none
     */
    public List<TaskState> tasksNamed(Journal journal, String name) throws IOException {
        List<TaskState> named = findTasks(journal, name);
        if (named.isEmpty()) {
            List<String> known = Stream.concat(
                            unfinished.stream().map(TaskState::task).filter(Objects::nonNull),
                            new RunQueries(journal).finishedTasks("").stream().map(RunQueries.FinishedTask::task))
                    .toList();
            throw new BadInputException("no task " + Spelling.quote(name) + " has finished here or is under way"
                    + Spelling.suggest(name, known));
        }
        return named;
    }

    /** As {@link #tasksNamed}, and empty if there is none. It reads only those tasks' rows. */
    public List<TaskState> findTasks(Journal journal, String name) throws IOException {
        Map<String, TaskState> known = new LinkedHashMap<>();
        for (TaskState task : unfinished) {
            if (task.task() != null) {
                known.put(task.task(), task);
            }
        }
        for (RunQueries.FinishedTask done : new RunQueries(journal).finishedTasks(name)) {
            String detail = "in run " + done.run() + ", on " + done.node() + " at site " + done.site();
            known.putIfAbsent(done.task(), new TaskState(done.task(), "done", detail));
        }
        TaskDetails.addTo(known, journal, this, name);
        return known.values().stream().filter(task -> task.isNamed(name)).toList();
    }

    /** The same for a run that only seems killed. Its other tasks count as waiting. */
    public RunStatus asUnderWay() {
        return new RunStatus(run, workflow, "running", started, null, 0, total, ran, unfinished, Map.of("waiting", (int)
                (total - ran)));
    }
}
