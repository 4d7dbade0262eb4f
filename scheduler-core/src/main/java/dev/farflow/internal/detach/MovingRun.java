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
    private RunAccess current;

    private interface Question<T> {
        T ask(RunAccess run) throws IOException;
    }

    MovingRun(StateFolder state) {
        home = new LocalRun(state);
        current = home;
    }

    private synchronized RunAccess current() throws IOException {
        Placement now = Placement.read(home.state()).orElse(null);
        if (!Objects.equals(now, placement)) {
            current.close();
            placement = now;
            current = now == null ? home : new RemoteRun(now);
        }
        return current;
    }

    private <T> T ask(Question<T> question) throws IOException {
        RunAccess asked = current();
        try {
            return question.ask(asked);
        } catch (IOException e) {
            if (current().equals(asked)) {
                throw e;
            }
            return question.ask(current());
        }
    }

    @Override
    public Optional<String> site() throws IOException {
        return current().site();
    }

    @Override
    public Standing standing(Overview.Selection selection) throws IOException {
        return ask(run -> run.standing(selection));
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
        current().cancel();
    }

    @Override
    public void restart() throws IOException {
        current().restart();
    }

    @Override
    public synchronized void close() throws IOException {
        current.close();
    }
}
