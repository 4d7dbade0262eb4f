package dev.farflow.internal.service;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.coordinator.CoordinatorService;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The runs by name. Only one may be active for each name and folder, and only {@code --max-runs} in all. */
final class Runs implements Closeable {
    private static final int KEPT_LOGS = 32;
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(7);

    private final Root root;
    private final RunArchive archive;
    private final int limit;
    private final Consumer<String> log;
    private final CoordinatorService service = new CoordinatorService();

    /** The runs that hold a name and a folder: the active ones, and those whose workflow is still being read. */
    private final Map<String, ServedRun> admitted = new HashMap<>();

    private final Map<String, ServedRun> active = new HashMap<>();
    private final Map<String, RunState> ended = new HashMap<>();
    private final Cache<String, EventLog> endedLogs =
            CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(KEPT_LOGS).build();
    private boolean stopping;

    Runs(Root root, RunArchive archive, int limit, Consumer<String> log) throws IOException {
        this.root = root;
        this.archive = archive;
        this.limit = limit;
        this.log = log;
        archive.states().forEach(state -> ended.put(state.name(), state));
    }

    /** Returns once the workflow has been read. If it is refused, the name keeps its previous state and report. */
    RunState submit(RunRequest request) throws IOException, InterruptedException {
        ServedRun run = admit(request, root.folder(request.folder()));
        try {
            run.awaitLoaded();
            activate(run);
            return run.submitted();
        } catch (IOException | InterruptedException | RuntimeException | Error e) {
            run.handle().close();
            release(request.name());
            throw e;
        }
    }

    /** Another process may hold the folder, such as a run from the command line. */
    private static void refuseIfLocked(StateFolder state) throws IOException {
        if (Files.isDirectory(state.path())) {
            Optional<FolderLock> lock = FolderLock.tryTake(state);
            if (lock.isEmpty()) {
                throw HttpError.conflict(
                        "that folder is in use by " + FolderLock.owner(state) + "; wait for it, or stop it");
            }
            lock.get().close();
        }
    }

    private synchronized ServedRun admit(RunRequest request, Path folder) throws IOException {
        String name = request.name();
        if (admitted.containsKey(name)) {
            throw HttpError.conflict("the run " + name + " is under way; follow its events, or cancel it first");
        }
        admitted.forEach((other, run) -> {
            if (run.folder().startsWith(folder) || folder.startsWith(run.folder())) {
                throw HttpError.conflict(
                        "the run " + other + " is under way in that folder; wait for it, or cancel it");
            }
        });
        if (admitted.size() >= limit) {
            throw HttpError.busy("no more runs fit, with --max-runs at " + limit + "; try again when one has ended");
        } else if (stopping) {
            throw HttpError.stopping();
        }
        refuseIfLocked(StateFolder.in(folder));
        ServedRun run = new ServedRun(service, nextState(request), request, root, folder);
        admitted.put(name, run);
        return run;
    }

    private synchronized void release(String name) {
        admitted.remove(name);
    }

    private synchronized void activate(ServedRun run) throws IOException {
        if (stopping) {
            throw HttpError.stopping();
        }
        archive.begin(run.submitted());
        active.put(run.submitted().name(), run);
        run.handle().onEnd(() -> saveAndRetire(run));
    }

    private RunState nextState(RunRequest request) {
        RunState last = ended.get(request.name());
        return new RunState(
                request.name(),
                request.folder(),
                last == null ? 1 : last.submission() + 1,
                RunState.Phase.RUNNING,
                request.idleTimeout() != null,
                null);
    }

    private void saveAndRetire(ServedRun run) {
        RunState outcome = run.state().in(RunState.Phase.FAILED);
        try {
            ServedRun.Ending ending = run.await();
            archive.save(ending.state(), ending.report());
            outcome = ending.state();
        } catch (IOException e) {
            String message = "the report of " + outcome.name() + " could not be saved: " + Trees.describe(e);
            run.noticed(message);
            log.accept(message);
        } finally {
            retire(run, outcome);
        }
    }

    /** Sends the end event last, so that its reader can fetch the report or submit again at once. */
    private synchronized void retire(ServedRun run, RunState outcome) {
        release(outcome.name());
        active.remove(outcome.name());
        ended.put(outcome.name(), outcome);
        endedLogs.put(outcome.name(), run.events());
        run.events().end(outcome);
    }

    synchronized RunState state(String name) {
        ServedRun run = active.get(name);
        RunState state = run == null ? ended.get(name) : run.state();
        if (state == null) {
            throw HttpError.notFound("there is no run " + Spelling.quote(name) + "; /v1/runs lists them");
        }
        return state;
    }

    /** In order of their names. */
    synchronized List<RunState> states() {
        return Sets.union(active.keySet(), ended.keySet()).stream()
                .sorted()
                .map(this::state)
                .toList();
    }

    /** If the run's events are no longer kept, the log has only the end event. */
    synchronized EventLog events(String name) {
        ServedRun run = active.get(name);
        EventLog events = run == null ? endedLogs.getIfPresent(name) : run.events();
        if (events == null) {
            events = new EventLog(state(name).submission());
            events.end(state(name));
        }
        return events;
    }

    synchronized byte[] report(String name) throws IOException {
        if (state(name).phase() == RunState.Phase.RUNNING) {
            throw HttpError.conflict("the run " + name + " has not ended, so it has no report yet; follow its events");
        }
        return archive.report(name);
    }

    /** Those of a run that was started open and has not ended. */
    synchronized Additions additions(String name) {
        ServedRun run = active.get(name);
        if (run == null) {
            throw HttpError.conflict(
                    "the run " + state(name).name() + " has ended; see its report, or submit it again");
        }
        return run.additions()
                .orElseThrow(() -> HttpError.conflict("the run " + name + " was not submitted with \"open\": true"));
    }

    /** Changes nothing in a run that takes no more tasks, so that the request can be sent again. */
    synchronized RunState closeRun(String name) {
        Optional.ofNullable(active.get(name)).flatMap(ServedRun::additions).ifPresent(Additions::close);
        return state(name);
    }

    synchronized RunState cancel(String name) {
        ServedRun run = admitted.get(name);
        if (run == null) {
            return state(name);
        }
        run.handle().cancel();
        return run.state();
    }

    /** Cancels every run, and waits a while for their reports. */
    @Override
    public void close() {
        synchronized (this) {
            stopping = true;
        }
        if (!service.cancelAll(STOP_TIMEOUT)) {
            log.accept("some runs did not stop in time; submit them again to resume them");
        }
    }
}
