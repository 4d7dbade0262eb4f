package dev.farflow.internal.detach;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Asks wherever the run is at the moment, since another command may put it at a site or bring it home. */
final class MovingRun implements RunAccess {
    private final LocalRun home;
    /** The logs that were last found at the site. Those of reused tasks are at home. */
    private final Set<String> remoteLogs = new HashSet<>();

    private @Nullable Placement placement;
    private RunAccess target;

    private interface Question<T> {
        T ask(RunAccess run) throws IOException;
    }

    MovingRun(StateFolder state) {
        home = new LocalRun(state);
        target = home;
    }

    private synchronized RunAccess target() throws IOException {
        Placement now = Placement.read(home.state()).orElse(null);
        if (!Objects.equals(now, placement)) {
            target.close();
            placement = now;
            target = now == null ? home : new RemoteRun(now);
        }
        return target;
    }

    private <T> T ask(Question<T> question) throws IOException {
        RunAccess asked = target();
        try {
            T answer = question.ask(asked);
            return target().equals(asked) ? answer : ask(question);
        } catch (IOException e) {
            if (target().equals(asked)) {
                throw e;
            }
            return ask(question);
        }
    }

    /** If the run is at a site, and so not under way there, brings its journal home. Returns whether it was. */
    boolean bringHome() throws IOException {
        if (target() instanceof RemoteRun remote) {
            StateDownload.bring(home.state(), remote);
            return true;
        }
        return false;
    }

    @Override
    public Optional<String> site() throws IOException {
        return target().site();
    }

    @Override
    public CurrentRun current(Overview.Selection selection) throws IOException {
        CurrentRun current = ask(run -> run.current(selection));
        if (current.phase() == CurrentRun.Phase.KILLED && !target().equals(home)) {
            // The command that hands a run over notes where it goes before it starts the coordinator there.
            CurrentRun atHome = home.current(selection);
            return atHome.live() != null ? atHome : ask(run -> run.current(selection));
        }
        return current;
    }

    @Override
    public Optional<StatusAnswer> status(Overview.Selection selection) throws IOException {
        return ask(run -> run.status(selection));
    }

    @Override
    public <T> Optional<T> consult(Journal.Query<T> query) throws IOException {
        return ask(run -> run.consult(query));
    }

    @Override
    public List<Log> logs(String name) throws IOException {
        Map<String, Log> logs = new TreeMap<>();
        home.logs(name).forEach(log -> logs.put(log.task(), log));
        for (Log log : ask(run -> run.equals(home) ? List.<Log>of() : run.logs(name))) {
            logs.put(log.task(), log);
            remoteLogs.add(log.file());
        }
        return List.copyOf(logs.values());
    }

    @Override
    public byte[] readLog(String file, long offset) throws IOException {
        return remoteLogs.contains(file) ? ask(run -> run.readLog(file, offset)) : home.readLog(file, offset);
    }

    @Override
    public void cancel() throws IOException {
        target().cancel();
    }

    @Override
    public void restart() throws IOException {
        target().restart();
    }

    @Override
    public synchronized void close() throws IOException {
        target.close();
    }
}
