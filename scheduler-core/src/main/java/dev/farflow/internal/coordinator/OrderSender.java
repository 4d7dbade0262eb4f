package dev.farflow.internal.coordinator;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.reuse.Claims;
import dev.farflow.internal.pattern.PiecePath;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.session.AgentPool;
import dev.farflow.internal.session.SiteDigests;
import dev.farflow.internal.site.JobTemplate;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.Logs;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Turns the core's orders, which name tasks and files by number, into the messages that agents take. */
final class OrderSender {
    private final RunScan scan;
    private final List<Node> nodes;
    private final AgentPool agents;
    private final NodeEvents nodeEvents;
    private final RunRecorder details;
    private final Restarts restarts;
    private final HintedContainers hints;

    /** Keeps the ids of this coordinator's pipes apart from those of any other. */
    private final Supplier<String> pipeSalt =
            Suppliers.memoize(() -> UUID.randomUUID().toString());

    OrderSender(RunScan scan, AgentPool agents, NodeEvents nodeEvents, RunRecorder details, Restarts restarts) {
        this.scan = scan;
        this.nodes = scan.problem.platform().nodes();
        this.agents = agents;
        this.nodeEvents = nodeEvents;
        this.details = details;
        this.restarts = restarts;
        this.hints = new HintedContainers(scan.remarks);
    }

    void send(Action.Order order) throws IOException {
        details.ordered(order);
        int store = order.store();
        Wire.Order.Builder message = Wire.Order.newBuilder();
        if (order instanceof Action.Start start) {
            restarts.starting(start);
            message.setStart(start(start));
        } else if (order instanceof Action.Copy copy) {
            message.setTransfer(transfer(copy));
        } else if (order instanceof Action.Stop stop) {
            message.setStop(stop.id());
        } else if (order instanceof Action.Remove remove) {
            if (remove.from().kind() == StoreSpec.Kind.STORAGE) {
                message.setRemoveFromStorage(remove.key());
            } else {
                message.setRemove(remove.key());
            }
        } else if (order instanceof Action.Recall) {
            nodeEvents.recalled(store);
            agents.remoteSites().recall(nodes.get(store));
            return;
        } else {
            throw new IllegalArgumentException("an unknown order: " + order);
        }
        agents.send(store, message.build());
    }

    void request(StoreSpec store) {
        agents.remoteSites().request(nodes.get(store.id()));
    }

    void release(StoreSpec store) {
        agents.remoteSites().release(nodes.get(store.id()));
    }

    /** Pods with no volume for it share no folder, so each installs its own. */
    void install(Action.Install install, Consumer<String> onEnd) {
        Site site = scan.problem.platform().site(install.site());
        Software software = hints.toProvide(site, install.software());
        if (software.isEmpty()
                || (site.shapes().get(0).job() instanceof JobTemplate.Pod
                        && site.software().folder() == null)) {
            onEnd.accept("");
        } else {
            agents.install(
                    site, software(site, software), failure -> onEnd.accept(hints.installed(site, software, failure)));
        }
    }

    private static Wire.Software software(Site site, Software software) {
        Wire.Software.Builder message = Wire.Software.newBuilder().addAllModules(software.modules());
        Software.Image image = software.container();
        Software.Conda conda = software.conda();
        if (image != null) {
            message.setRuntime(site.software().runtimeFor(image).orElseThrow());
            if (image.isPath()) {
                message.setImagePath(image.name());
            } else {
                message.setReference(image.name());
            }
        }
        if (conda != null) {
            message.setCondaProgram(site.software().conda().orElseThrow())
                    .setCondaForm(
                            switch (conda.form()) {
                                case PACKAGES -> Wire.Software.CondaForm.PACKAGES;
                                case YAML_FILE -> Wire.Software.CondaForm.YAML_FILE;
                                case TEXT_FILE -> Wire.Software.CondaForm.TEXT_FILE;
                                case NAME -> Wire.Software.CondaForm.NAME;
                            })
                    .setConda(conda.text());
        }
        return message.build();
    }

    private static Wire.Interpreter interpreter(Interpreter interpreter) {
        return switch (interpreter) {
            case BASH -> Wire.Interpreter.BASH;
            case LIST -> Wire.Interpreter.LIST;
            case FETCH -> Wire.Interpreter.FETCH;
            case UNPACK -> Wire.Interpreter.UNPACK;
            case CUT -> Wire.Interpreter.CUT;
            case SCAN -> Wire.Interpreter.SCAN;
            case ALIGN -> Wire.Interpreter.ALIGN;
            case SPLICE -> Wire.Interpreter.SPLICE;
            case JOIN -> Wire.Interpreter.JOIN;
            case CWL -> Wire.Interpreter.CWL;
        };
    }

    private Wire.Start.Builder start(Action.Start start) {
        Task task = workflow().task(start.task());
        Duration timeout = task.policy().timeout();
        Wire.Start.Builder order = Wire.Start.newBuilder()
                .setId(start.id())
                .setScript(task.command().script())
                .setInterpreter(interpreter(task.command().interpreter()))
                .putAllVariables(task.command().variables())
                .putAllEnvironment(task.command().environment())
                .setCores(task.demand().cores())
                .setGpus(Ints.saturatedCast(task.demand().gpus()))
                .setTimeoutMillis(timeout == null ? 0 : Math.max(1, timeout.toMillis()))
                .setIsolated(start.isolated())
                .setConfinedBy(
                        scan.problem.confinement().originFor(start.task()).orElse(""))
                .setPlain(task.demand().isPlain() && start.pipes().isEmpty())
                .setBehind(start.behind())
                .setRun(restarts.recorder().run())
                .setLog(Logs.fileName(task.id()));
        if (start.node().store().capBytes() != StoreSpec.NO_CAP) {
            order.setStoreCapBytes(start.node().store().capBytes());
        }
        if (start.number() > 1) {
            order.setLogHeading(
                    "--- attempt " + start.number() + ", on " + start.node().name() + " ---");
        }
        // A later coordinator cannot take over one end of a pipe, so such an attempt gets no name to claim it by.
        if (start.node().remote() && start.pipes().isEmpty()) {
            order.setTask(task.id()).setFingerprint(Claims.fingerprint(scan.graph, start.task(), start.reads()));
        }
        Site site = scan.problem.platform().site(start.node().site());
        Software software = task.command().software();
        if (!software.isEmpty()) {
            order.setSoftware(software(site, hints.toProvide(site, software)));
        }
        // A local node has them already, as its site's setup left them, but a container there has not.
        if (start.node().remote() || software.container() != null) {
            order.putAllInherited(task.command().inherited());
        }
        addPaths(task, order);
        start.pipes().forEach((file, number) -> order.putPipes(workflow().path(file), pipeId(number)));
        scan.outside.starting(start, order);
        int[] reads = workflow().reads(start.task());
        for (int i = 0; i < reads.length; i++) {
            String path = workflow().path(reads[i]);
            if (!start.pipes().containsKey(reads[i])
                    && scan.graph.file(reads[i]).needsStaging(start.reads().get(i))) {
                order.addStaged(Messages.file(path, start.reads().get(i)));
            }
            if (start.inPlace().contains(reads[i])) {
                order.putOriginals(
                        path,
                        new SiteDigests(agents.remoteSites(), site, scan.digests)
                                .lastKnown(scan.userFiles.at(site.index(), reads[i])));
            }
            if (!Workflow.stagedPath(path).equals(path)) {
                order.putPlaces(path, Workflow.stagedPath(path));
            }
        }
        if (scan.sync != null) {
            scan.sync.starting(start, order);
        }
        return order;
    }

    private String pipeId(long number) {
        return Hashing.sha256()
                .hashUnencodedChars(pipeSalt.get() + number)
                .toString()
                .substring(0, Version.STREAM_ID_DIGITS);
    }

    /** A command sees a piece under the path of the whole. A built-in task has no folder, and gets the files' own paths. */
    private static void addPaths(Task task, Wire.Start.Builder order) {
        if (task.command().interpreter() != Interpreter.BASH) {
            order.addAllInputs(task.inputs()).addAllOutputs(task.outputs());
            return;
        }
        order.addAllInputs(Lists.transform(task.inputs(), Workflow::stagedPath));
        for (String path : task.outputs()) {
            String place = PiecePath.wholeOf(path);
            order.addOutputs(place);
            if (!place.equals(path)) {
                order.putStoredAs(place, path);
            }
        }
    }

    private Wire.Transfer.Builder transfer(Action.Copy copy) throws IOException {
        Wire.File file = Messages.file(workflow().path(copy.file()), copy.version());
        Wire.Transfer.Builder transfer =
                Wire.Transfer.newBuilder().setId(copy.id()).setFile(file);
        switch (copy.to().kind()) {
            case USER -> transfer.setDestination(scan.userFiles.destination(copy.file()));
            case PUBLIC ->
                transfer.setDestination(
                        scan.publications.destination(copy.file(), copy.to().id()));
            case STORAGE -> transfer.setToStorage(true);
            case NODE, DATA -> {}
        }
        boolean fromUser = copy.from().isUsers();
        if (copy.from().id() == copy.store()) {
            return transfer;
        } else if (!copy.isFromPeer() && copy.from().id() < nodes.size()) {
            return transfer.setFromStore(copy.from().id());
        } else if (!copy.isFromPeer()) {
            return fromUser ? transfer.setFromOriginal(original(copy)) : transfer.setFromStorage(true);
        }
        Node sender = nodes.get(copy.sender().store().id());
        if (fromUser) {
            // An agent serves a user's file only after it has been told to.
            agents.send(
                    sender.index(),
                    Wire.Order.newBuilder()
                            .setOffer(Wire.Offer.newBuilder().setFile(file).setOriginal(original(copy)))
                            .build());
        }
        return agents.route(transfer.setPeersOriginal(fromUser), sender, nodes.get(copy.store()));
    }

    private String original(Action.Copy copy) {
        return copy.from().kind() == StoreSpec.Kind.PUBLIC
                ? scan.publications.address(copy.file(), copy.from().id())
                : scan.userFiles.at(copy.from().site(), copy.file());
    }

    private Workflow workflow() {
        return scan.problem.workflow();
    }
}
