package dev.farflow.internal.faults;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.protocol.Wire;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The replicas in durable stores of which a coordinator has been told, and which it therefore must not make again. */
final class DurableFiles {
    private final World world;

    /** By key, the stores that have had it without a break. */
    private final SetMultimap<String, Integer> stores = HashMultimap.create();

    /** The nodes that have joined. */
    private final Map<Integer, NodeSpec> nodes = new HashMap<>();

    /** The sites that have been without a node for a while, so that the run had to do without their stores. */
    private final BitSet desertedSites = new BitSet();

    /** The files that were missing at some time, when it was right to start making them again. */
    private final Set<String> spoiled = new HashSet<>();

    /** By id, the uploads that have been ordered. */
    private final Map<Long, Action.Copy> uploads = new HashMap<>();

    DurableFiles(World world) {
        this.world = world;
    }

    void beforeEvent(Event event) {
        if (event instanceof Event.ReplicasFound found) {
            found.holdings().keySet().forEach(key -> stores.put(key, found.store()));
        } else if (event instanceof Event.TransferEnded end) {
            Action.Copy upload = uploads.remove(end.id());
            if (upload != null
                    && end.outcome() == Wire.TransferOutcome.VERIFIED
                    && nodes.containsKey(upload.node().id())) {
                stores.put(
                        world.disks.key(upload.file(), upload.version()),
                        upload.to().id());
            }
        } else if (event instanceof Event.TasksAdded) {
            IntStream.range(0, world.scenario.topology.siteCount()).forEach(this::noteIfDeserted);
        } else if (event instanceof Event.NodeJoined joined) {
            nodes.values()
                    .removeIf(node -> node.store().id() == joined.node().store().id());
            nodes.put(joined.node().id(), joined.node());
        } else if (event instanceof Event.NodeLost lost) {
            lose(nodes.remove(lost.node()));
        } else if (event instanceof Event.StoreLost lost) {
            Multimaps.filterValues(stores, store -> store == lost.store())
                    .keySet()
                    .forEach(spoiled::add);
        } else if (event instanceof Event.ReplicaLost lost) {
            spoiled.add(world.disks.key(lost.file(), lost.version()));
        }
    }

    /** Only the core knows when it has given up on a silent node. */
    void noticed(String message) {
        if (message.contains("no heartbeat")) {
            nodes.values().stream()
                    .filter(node -> message.startsWith("node " + node.name() + " "))
                    .toList()
                    .forEach(node -> lose(nodes.remove(node.id())));
        }
    }

    private void lose(NodeSpec lost) {
        if (lost != null) {
            noteIfDeserted(lost.site());
        }
    }

    private void noteIfDeserted(int site) {
        if (nodes.values().stream().noneMatch(node -> node.site() == site)) {
            desertedSites.set(site);
        }
    }

    void released(int store) {
        nodes.values().stream()
                .filter(node -> node.store().id() == store)
                .toList()
                .forEach(node -> lose(nodes.remove(node.id())));
    }

    void succeeded(Action.RecordExecution success) {
        StoreSpec own = success.node().store();
        int[] writes = world.scenario.graph.writes(success.task());
        for (int i = 0; i < writes.length; i++) {
            String key = world.disks.key(writes[i], success.outputs().get(i));

            if (own.durable()) {
                stores.put(key, own.id());
            }
        }
    }

    void ordered(Action.Copy copy) {
        if (copy.to().kind() == StoreSpec.Kind.STORAGE) {
            uploads.put(copy.id(), copy);
        }
    }

    void removed(Action.Remove remove) {
        stores.remove(remove.key(), remove.from().id());
    }

    boolean isSafe(int file, Version version) {
        String key = world.disks.key(file, version);
        return !spoiled.contains(key)
                && world.unreportedLosses.stream().noneMatch(loss -> loss.file() == file)
                && stores.get(key).stream()
                        .anyMatch(store -> world.disks.store(store).containsKey(key)
                                && !desertedSites.get(
                                        world.scenario.stores.get(store).site()));
    }
}
