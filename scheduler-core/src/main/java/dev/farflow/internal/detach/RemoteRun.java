package dev.farflow.internal.detach;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.detach.RelayChannel.Operation;
import dev.farflow.internal.detach.RelayChannel.Request;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.provider.AgentLauncher;
import dev.farflow.internal.provider.CoordinatorInstaller;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.LoginRefusedException;
import dev.farflow.internal.ssh.StderrTail;
import dev.farflow.internal.workflow.BadInputException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A run whose coordinator is at a remote site. It logs in when it is first used, and again after any failure. */
final class RemoteRun implements RunAccess {
    /** A connection that has been quiet for this long may have died unnoticed, or its relay may have left. */
    private static final Duration STALE = Duration.ofMinutes(1);

    /** The site cannot be reached. Nothing is known of the run. */
    static final class UnreachableException extends IOException {
        private static final long serialVersionUID = 1;

        UnreachableException(String site, IOException cause) {
            super("cannot reach site " + site + ", where the run's coordinator is: " + Trees.describe(cause), cause);
        }
    }

    /** The site answers, and has nothing left of the coordinator. */
    static final class GoneException extends IOException {
        private static final long serialVersionUID = 1;

        GoneException(Placement placement) {
            super("site " + placement.site() + " no longer has the run's coordinator or its journal, which were in ~/"
                    + placement.folder() + "; the same run command carries on from here");
        }
    }

    /** One request, with all that is sent and received for it. */
    interface Exchange<T> {
        T over(RelayChannel channel) throws IOException;
    }

    private record Relay(Process process, StderrTail errors, RelayChannel channel) {}

    private final Placement placement;
    private final Login login;
    private @Nullable Relay relay;

    RemoteRun(Placement placement) {
        this.placement = placement;
        login = AgentLauncher.loginTo(placement.access());
    }

    synchronized <T> T call(Exchange<T> exchange) throws IOException {
        if (relay != null
                && !relay.channel().isUnanswered()
                && relay.channel().idleTime().compareTo(STALE) > 0) {
            disconnect();
        }
        Relay used = relay == null ? connect() : relay;
        relay = used;
        boolean done = false;
        try {
            T answer = exchange.over(used.channel());
            done = true;
            return answer;
        } catch (FileSystemException e) {
            throw e;
        } catch (IOException e) {
            throw failure(used, e);
        } finally {
            if (!done) {
                disconnect();
            }
        }
    }

    /** A relay that fails says why. Otherwise it is the connection that has failed. */
    private IOException failure(Relay used, IOException cause) {
        String said = used.errors().text();
        try {
            int exitCode =
                    used.process().waitFor(1, TimeUnit.SECONDS) ? used.process().exitValue() : 0;
            if (exitCode == RelayMain.BAD_INPUT) {
                throw new BadInputException(said);
            } else if (exitCode == RelayMain.FAILED) {
                return new IOException("site " + placement.site() + ": " + said, cause);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return new UnreachableException(
                placement.site(), cause instanceof EOFException ? new IOException("the connection has ended") : cause);
    }

    private Relay connect() throws IOException {
        Process process;
        try {
            process = login.start(
                    "cd || exit; launcher=" + ShellQuote.quote(placement.folder() + "/" + CoordinatorInstaller.LAUNCHER)
                            + "; [[ -e $launcher ]] && exec bash --norc \"$launcher\"; printf %s "
                            + ShellQuote.quote(RelayChannel.NO_FOLDER));
        } catch (LoginRefusedException e) {
            throw new BadInputException(
                    "site " + placement.site() + ", where the run's coordinator is: " + e.getMessage());
        } catch (IOException e) {
            throw new UnreachableException(placement.site(), e);
        }
        Relay started = new Relay(
                process,
                new StderrTail(process),
                new RelayChannel(process.getInputStream(), process.getOutputStream()));
        StringBuilder printed = new StringBuilder();
        for (int next = process.getInputStream().read();
                next >= 0;
                next = process.getInputStream().read()) {
            printed.append((char) next);
            if (next == '\n' && printed.toString().endsWith(RelayChannel.GREETING)) {
                return started;
            }
        }
        throw printed.toString().endsWith(RelayChannel.NO_FOLDER)
                ? new GoneException(placement)
                : failure(started, new EOFException());
    }

    <T> T ask(Request request, Class<T> answer) throws IOException {
        return call(channel -> {
            channel.send(request);
            return channel.receive(answer);
        });
    }

    @Override
    public Optional<String> site() {
        return Optional.of(placement.site());
    }

    @Override
    public CurrentRun current(Overview.Selection selection) throws IOException {
        return ask(new Request(Operation.CURRENT, List.of(selection.name()), selection.most()), CurrentRun.class);
    }

    @Override
    public Optional<StatusAnswer> status(Overview.Selection selection) throws IOException {
        return Optional.of(
                ask(new Request(Operation.STATUS, List.of(selection.name()), selection.most()), StatusAnswer.class));
    }

    @Override
    public <T> Optional<T> consult(Journal.Query<T> query) throws IOException {
        Path scratch = Files.createTempDirectory("farflow-journal");
        try {
            Path copy = scratch.resolve("journal.sqlite");
            boolean live = call(channel -> {
                channel.send(Request.of(Operation.JOURNAL));
                boolean underWay = channel.receive(Boolean.class);
                channel.receiveTree(copy);
                return underWay;
            });
            return Optional.of(Journal.consultCopy(copy, live, query));
        } finally {
            Trees.tidyAway(scratch);
        }
    }

    @Override
    public List<Log> logs(String name) throws IOException {
        return List.of(ask(Request.of(Operation.LOGS, name), Log[].class));
    }

    @Override
    public byte[] readLog(String file, long offset) throws IOException {
        return call(channel -> {
            channel.send(new Request(Operation.READ_LOG, List.of(file), offset));
            return channel.receiveBytes();
        });
    }

    @Override
    public void cancel() throws IOException {
        ask(Request.of(Operation.CANCEL), Boolean.class);
    }

    @Override
    public void restart() throws IOException {
        ask(Request.of(Operation.RESTART), Boolean.class);
    }

    private void disconnect() {
        if (relay != null) {
            relay.process().destroy();
            relay = null;
        }
    }

    @Override
    public void close() {
        login.close();
    }
}
