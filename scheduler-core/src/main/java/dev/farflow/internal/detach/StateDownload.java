package dev.farflow.internal.detach;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.detach.RelayChannel.Operation;
import dev.farflow.internal.detach.RelayChannel.Request;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.LogTails;
import dev.farflow.internal.journal.RunQueries;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StartLog;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Builtins;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Brings the journal and the logs of a run at a site into the state folder at home, and clears that site of its coordinator. */
final class StateDownload {
    /** Another command may be doing the same. */
    private static final Duration LOCK_WAIT = Duration.ofMinutes(5);

    private StateDownload() {}

    /** For a run that is not under way. A kill at any point leaves things so that this can be done again. */
    @SuppressWarnings("try")
    static void bring(StateFolder state, RemoteRun remote) throws IOException {
        try (FolderLock lock =
                FolderLock.takeDespiteDetachedRun(state, "a command that fetches its journal", LOCK_WAIT)) {
            Placement placement = Placement.read(state).orElse(null);
            if (placement == null) {
                return;
            }
            DetachedFiles files = new DetachedFiles(state);
            StateFolder arrived = new StateFolder(files.arrivals());
            Trees.delete(arrived.path());
            remote.call(channel -> {
                channel.send(Request.of(Operation.RETIRE));
                return channel.receiveTree(arrived.path());
            });
            install(arrived, state, placement);
            Files.delete(state.placement());
            Trees.tidyAway(arrived.path());
            try {
                remote.ask(Request.of(Operation.DELETE, placement.sent().toString()), Boolean.class);
            } catch (IOException e) {
                // The next run that is put there clears it.
            }
        }
    }

    private static void install(StateFolder arrived, StateFolder state, Placement placement) throws IOException {
        if (!Files.isRegularFile(arrived.journal(), NOFOLLOW_LINKS)
                || Journal.consultCopy(arrived.journal(), false, journal -> new RunQueries(journal).latestId())
                        != placement.run()) {
            throw new IOException("the journal at site " + placement.site() + " is not that of run " + placement.run()
                    + "; delete ~/" + placement.folder() + " there, and the same run command carries on from here");
        }
        LogTails.restore(state.journal(), arrived.journal());
        try (FileChannel journal = FileChannel.open(arrived.journal(), StandardOpenOption.WRITE)) {
            journal.force(true);
        }
        Files.deleteIfExists(Path.of(state.journal() + "-journal"));
        Files.move(arrived.journal(), state.journal(), StandardCopyOption.ATOMIC_MOVE);
        Files.createDirectories(arrived.logs());
        try (Stream<Path> logs = Files.walk(arrived.logs())) {
            moveAll(logs.toList(), arrived, state);
        }
        moveAwaitedFiles(arrived, state);
        DetachedFiles theirs = new DetachedFiles(arrived);
        moveAll(
                Iterables.concat(StartLog.filesIn(arrived), List.of(theirs.notices(), theirs.output())),
                arrived,
                state);
        if (!Files.exists(arrived.keys())) {
            // Its agents have been shut down.
            Files.deleteIfExists(state.keys());
        }
        Ending ending = RecordJson.read(
                        Files.exists(theirs.ending()) ? theirs.ending() : theirs.earlyEnding(), Ending.class)
                .orElse(Ending.of(new RunError(
                        RunError.Kind.SYSTEM,
                        "the coordinator at site " + placement.site()
                                + " stopped before the run's end; the same run command carries on from here")));
        DetachedFiles ours = new DetachedFiles(state);
        if (ending.report() == null || ending.report().outcome().status() == Outcome.Status.CANCELLED) {
            ours.end(ending);
        } else {
            RecordJson.write(ours.reportFromSite(), ending.report());
        }
    }

    /** With these, home expands the workflow as the site did. */
    private static void moveAwaitedFiles(StateFolder from, StateFolder to) throws IOException {
        Path awaited = from.layer(Builtins.AWAITED);
        if (!Files.isDirectory(from.layers(), NOFOLLOW_LINKS) || !Files.isDirectory(awaited, NOFOLLOW_LINKS)) {
            return;
        }
        try (Stream<Path> entries = Files.list(awaited)) {
            for (Path entry : entries.toList()) {
                Trees.delete(to.layer(Builtins.AWAITED).resolve(entry.getFileName()));
            }
        }
        try (Stream<Path> files = Files.walk(awaited)) {
            moveAll(files.toList(), from, to);
        }
    }

    /** Only plain files are taken, so that nothing from the site can lead outside the state folder. */
    private static void moveAll(Iterable<Path> files, StateFolder from, StateFolder to) throws IOException {
        for (Path file : files) {
            if (Files.isRegularFile(file, NOFOLLOW_LINKS)) {
                Path target = to.path().resolve(from.path().relativize(file));
                Files.createDirectories(requireNonNull(target.getParent()));
                Files.move(file, target, StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }
}
