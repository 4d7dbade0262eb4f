package dev.farflow.internal.detach;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.coordinator.AtSite;
import dev.farflow.internal.coordinator.Handover;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.detach.RelayChannel.Operation;
import dev.farflow.internal.detach.RelayChannel.Request;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.CoordinatorInstaller;
import dev.farflow.internal.provider.KeylessAccess;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.Logins;
import dev.farflow.internal.state.StartLog;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.transfer.Originals;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Moves a run to a site's login host: the coordinator's jars, the files that only home has, the journal and the run's keys. */
record SiteHandover(
        StateFolder state,
        Handover handover,
        DetachedRun run,
        AtSite atSite,
        Consumer<String> notices,
        BooleanSupplier cancelled) {
    private static final String FIND_METIS =
            "echo \"${FARFLOW_METIS:-$(PATH=$PATH:/sbin ldconfig -p 2>/dev/null | awk '/libmetis\\.so/ { print $NF; exit }')}\"";

    private Site site() {
        return run.platform().site(atSite.site());
    }

    /** Returns when the coordinator there has the agents, or has ended. */
    CurrentRun carryOut() throws IOException, InterruptedException {
        Placement placement;
        try {
            String folder = CoordinatorInstaller.install(
                    handover.remoteSites().launcher(site()),
                    run.platform(),
                    RelayMain.class,
                    run.heapMegabytes(),
                    run.reading() != null);
            placement = new Placement(
                    Placement.FORMAT,
                    site().name(),
                    requireNonNull(site().access()),
                    folder,
                    atSite.folder(),
                    run.baseline().run());
        } catch (IOException e) {
            throw new SiteException(site(), e);
        }
        try (RemoteRun remote = new RemoteRun(placement)) {
            try {
                checkReach(remote);
                sendState(remote, handover.record(sendFiles(remote)));
                RecordJson.write(state.placement(), placement);
            } catch (IOException | RuntimeException e) {
                abandon(remote, e);
                throw e;
            }
            handover.leaveAgents();
            remote.ask(new Request(Operation.START, List.of(), run.heapMegabytes()), Boolean.class);
            return Detacher.awaitStart(remote);
        }
    }

    private void abandon(RemoteRun remote, Exception cause) {
        try {
            state.forgetDetached();
            remote.ask(Request.of(Operation.DELETE, atSite.folder().toString()), Boolean.class);
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
    }

    private void checkReach(RemoteRun remote) throws IOException {
        for (Map.Entry<Integer, KeylessAccess> other : new TreeMap<>(atSite.access()).entrySet()) {
            List<String> addresses = other.getValue().gateway().hop().getAddressesList();
            if (!other.getValue().own() && !remote.ask(new Request(Operation.DIAL, addresses, 0), Boolean.class)) {
                String name = run.platform().site(other.getKey()).name();
                throw new BadInputException("the login host of site " + site().name()
                        + " cannot connect to that of site " + name + " (at " + String.join(" or ", addresses)
                        + "), and a coordinator there has no SSH key; try --at " + name
                        + ", leave one of them out, or use --detach alone");
            }
        }
    }

    private List<Handover.Sent> sendFiles(RemoteRun remote) throws IOException {

        long bytes = atSite.sent().values().stream().mapToLong(Version::bytes).sum();
        if (bytes > 0) {
            notices.accept("sending " + Units.formatBytes(bytes) + " to site " + site().name()
                    + ", of files that no site is known to have");
        }
        List<Handover.Sent> sent = new ArrayList<>();
        for (Map.Entry<String, Handover.Copy> file : handover.filesToSend().entrySet()) {
            long began = System.currentTimeMillis();
            Wire.File described = Messages.file(file.getKey(), file.getValue().version());
            long wireBytes = put(
                    remote,
                    atSite.copyOf(file.getKey()).toString(),
                    file.getValue().place(),
                    described);
            sent.add(new Handover.Sent(file.getKey(), wireBytes, began, System.currentTimeMillis()));
        }
        return sent;
    }

    private long put(RemoteRun remote, String target, Path source, Wire.File file) throws IOException {
        return remote.call(channel -> {
            channel.send(Request.of(Operation.PUT, target, file.getDigest(), file.getPath()));
            return channel.sendTree(Originals.read(source.toString(), file), cancelled);
        });
    }

    private void put(RemoteRun remote, String target, Path source) throws IOException {
        put(remote, target, source, Messages.file(source.toString(), Trees.identify(source)));
    }

    private void sendState(RemoteRun remote, RunReport soFar) throws IOException {
        DetachedFiles files = new DetachedFiles(state);
        files.begin(run);
        files.save(soFar);
        StateFolder copy = new StateFolder(files.arrivals());
        Files.createDirectories(copy.detached());
        handover.copyJournal(copy.journal());
        Files.writeString(copy.lentName(), state.remoteName());
        for (Path file : Iterables.concat(
                List.of(state.keys(), state.detachedRun(), files.checkpoint()), StartLog.filesIn(state))) {
            Files.copy(file, copy.path().resolve(state.path().relativize(file)));
        }
        for (Path awaited : handover.awaitedFiles()) {
            Path target = copy.path().resolve(state.path().relativize(awaited));
            Files.createDirectories(requireNonNull(target.getParent()));
            Trees.copy(awaited, target);
        }
        put(remote, RelayMain.STATE, copy.path());
        Trees.delete(copy.path());
        Optional<Path> metis = run.replan() || run.reading() != null ? metis() : Optional.empty();
        if (metis.isPresent()) {
            put(remote, RelayMain.METIS, metis.get());
        }
        // The answer shows that all has arrived.
        remote.logs("");
    }

    /** Few clusters have it, and planning again or for new tasks needs it. */
    private static Optional<Path> metis() throws IOException {
        try (Login here = Logins.local()) {
            return Optional.of(Path.of(new String(here.run(FIND_METIS, InputStream.nullInputStream()), UTF_8).strip()))
                    .filter(Files::isRegularFile);
        }
    }
}
