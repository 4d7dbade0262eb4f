package dev.farflow.internal.detach;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.content.TreeReader;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.detach.RelayChannel.Request;
import dev.farflow.internal.diagnostics.RunLogProvider;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.rpc.Threads;
import dev.farflow.internal.session.DirectGateway;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Serves one command from home on the coordinator's login host, over standard input and output. Its argument is its
 * launcher, beside which the state folder lies. It reports an error on standard error, and exits.
 */
public final class RelayMain {
    static final String STATE = "state";
    static final String METIS = "libmetis.so";
    static final int FAILED = 1;
    static final int BAD_INPUT = 2;

    /** A laptop that is closed does not end its connections. */
    private static final Duration IDLE_LIMIT = Duration.ofMinutes(10);

    private final Path folder;
    private final StateFolder state;
    private final LocalRun run;
    private final RelayChannel home = new RelayChannel(System.in, new FileOutputStream(FileDescriptor.out));

    private RelayMain(Path folder) {
        this.folder = folder;
        state = new StateFolder(folder.resolve(STATE));
        run = new LocalRun(state);
    }

    public static void main(String[] args) {
        RunLogProvider.install();
        Path folder = requireNonNull(Path.of(args[0]).toAbsolutePath().getParent());
        // SQLite unpacks a library, and many clusters mount /tmp with noexec.
        System.setProperty(Keeper.SQLITE_FOLDER, folder.toString());
        try {
            System.out.print(RelayChannel.GREETING);
            System.out.flush();
            new RelayMain(folder).serve();
        } catch (EOFException e) {
            System.exit(0);
        } catch (IOException | InterruptedException | RuntimeException e) {
            RunError error = RunError.of(e);
            System.err.println(error.message());
            System.exit(error.kind() == RunError.Kind.INPUT ? BAD_INPUT : FAILED);
        }
    }

    private void serve() throws IOException, InterruptedException {
        Threads.POOL.execute(this::exitWhenIdle);
        while (true) {
            answer(home.receive(Request.class));
        }
    }

    private void exitWhenIdle() {
        while (home.idleTime().compareTo(IDLE_LIMIT) < 0) {
            Uninterruptibles.sleepUninterruptibly(IDLE_LIMIT.minus(home.idleTime()));
        }
        System.exit(0);
    }

    private void answer(Request request) throws IOException, InterruptedException {
        String text = request.texts().stream().findFirst().orElse("");
        switch (request.operation()) {
            case CURRENT -> home.send(run.current(new Overview.Selection(text, (int) request.number())));
            case STATUS ->
                home.send(run.status(new Overview.Selection(text, (int) request.number()))
                        .orElseThrow(this::noJournal));
            case JOURNAL -> sendJournal();
            case LOGS -> home.send(run.logs(text).toArray(RunAccess.Log[]::new));
            case READ_LOG -> home.sendBytes(run.readLog(text, request.number()));
            case CANCEL -> acknowledge(run::cancel);
            case RESTART -> acknowledge(run::restart);
            case DIAL ->
                home.send(ParallelCalls.forAll(request.texts(), DirectGateway::dial)
                        .contains(DirectGateway.Answer.OPEN));
            case PUT ->
                put(
                        folder.resolve(text),
                        request.texts().get(1),
                        request.texts().get(2));
            case START -> acknowledge(() -> start(request.number()));
            case RETIRE -> retire();
            case DELETE -> acknowledge(() -> delete(Path.of(text)));
        }
    }

    private interface Step {
        void take() throws IOException;
    }

    private void acknowledge(Step step) throws IOException {
        step.take();
        home.send(true);
    }

    private void sendJournal() throws IOException {
        Path copy = Files.createTempFile(folder, "journal", "");
        try {
            boolean live = run.consult(journal -> {
                        journal.copyTo(copy);
                        return journal.isLive();
                    })
                    .orElseThrow(this::noJournal);
            home.send(live);
            home.sendTree(new TreeReader(copy), () -> false);
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    private IOException noJournal() {
        return new NoSuchFileException(state.journal().toString());
    }

    private void put(Path path, String digest, String name) throws IOException {
        Files.createDirectories(
                requireNonNull(path.getParent()),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Trees.delete(path);
        if (!home.receiveTree(path).digest().equals(digest)) {
            throw new IOException(name + " changed while it was being sent");
        }
    }

    private void start(long heapMegabytes) throws IOException {
        DetachedFiles files = new DetachedFiles(state);
        // From here on, the run is timed by this host's clock.
        files.save(RecordJson.read(files.checkpoint(), DetachedFiles.Checkpoint.class)
                .orElseThrow()
                .report());
        Path metis = folder.resolve(METIS);
        Keeper.start(state, heapMegabytes, Files.exists(metis) ? Map.of("FARFLOW_METIS", metis.toString()) : Map.of());
    }

    @SuppressWarnings("try")
    private void retire() throws IOException {
        try (FolderLock lock = FolderLock.takeFor(state, "a command that fetches its journal")) {
            Files.deleteIfExists(state.detachedRun());
            Files.deleteIfExists(new DetachedFiles(state).keeper());
        }
        // Opening the journal undoes a transaction that a kill has cut short.
        run.consult(Journal::isLive);
        for (Path unwanted : List.of(state.path().resolve("nodes"), state.enquiries())) {
            Trees.tidyAway(unwanted);
        }
        home.sendTree(new TreeReader(state.path()), () -> false);
    }

    private void delete(Path sent) {
        Trees.tidyAway(sent);
        Trees.tidyAway(folder);
        requireNonNull(folder.getParent()).toFile().delete();
    }
}
