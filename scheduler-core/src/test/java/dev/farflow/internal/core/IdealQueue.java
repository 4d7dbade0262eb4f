package dev.farflow.internal.core;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.farflow.internal.coordinator.PlatformModel;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** The nodes of an {@link IdealRun}. Those of elastic pools come after a wait, and end at their time limit. */
final class IdealQueue {
    private static final double HEARTBEAT_SECONDS = 10;

    record Job(NodeSpec node, double start) {}

    /** By the name of a store, the moments at which it was asked for. */
    final ListMultimap<String, Double> requests = ArrayListMultimap.create();

    double coreSeconds;
    int joins;
    int releases;

    private final double waitSeconds;
    private final Map<Integer, Job> running = new LinkedHashMap<>();
    /** By store, the number of its request. */
    private final Map<Integer, Integer> waiting = new HashMap<>();

    private final SplittableRandom random = new SplittableRandom(1);
    private int refusals;
    private double cancelEvery = Double.POSITIVE_INFINITY;
    private IdealRun run;
    private Platform platform;
    private List<Node> nodes;
    private PlatformModel model;

    IdealQueue(double waitSeconds) {
        this.waitSeconds = waitSeconds;
    }

    IdealQueue refusingTheFirst(int count) {
        refusals = count;
        return this;
    }

    IdealQueue cancellingAJobEvery(double seconds) {
        cancelEvery = seconds;
        return this;
    }

    List<Event> open(IdealRun owner, Platform sites, PlatformModel inCore) {
        run = owner;
        platform = sites;
        nodes = sites.nodes();
        model = inCore;
        List<Event> events = new ArrayList<>();
        model.pools().forEach(pool -> events.add(new Event.PoolAdded(pool)));
        nodes.stream()
                .filter(node -> !isJob(node.index()))
                .forEach(node -> events.add(join(node.index(), NodeSpec.NEVER)));
        run.at(cancelEvery, this::cancelOne);
        return events;
    }

    private boolean isJob(int store) {
        Node node = nodes.get(store);
        return platform.site(node.site()).hasQueuedNodes() && node.slots() > 0;
    }

    void request(int store) {
        requests.put(model.stores().get(store).name(), run.now);
        int number = requests.size();
        waiting.put(store, number);
        boolean refused = refusals-- > 0;
        Node node = nodes.get(store);
        run.at(
                run.now + (refused ? 0 : waitSeconds),
                () -> !waiting.remove(store, number)
                        ? List.of()
                        : List.of(
                                refused
                                        ? new Event.NodeRefused(store, "the controller is down", false)
                                        : join(
                                                store,
                                                run.now
                                                        + platform.site(node.site())
                                                                .shapeOf(node)
                                                                .timeLimitSeconds())));
    }

    private Event join(int store, double expiresAt) {
        NodeSpec node = model.node(joins++, store, "").expiringAt(expiresAt);
        running.put(store, new Job(node, run.now));
        run.at(expiresAt, () -> lose(node, "its time is up"));
        beat(node);
        return new Event.NodeJoined(node, Map.of());
    }

    private void beat(NodeSpec node) {
        run.at(run.now + HEARTBEAT_SECONDS, () -> {
            if (!isLive(node)) {
                return List.of();
            }
            beat(node);
            return List.of(new Event.Heartbeat(node.id()));
        });
    }

    private List<Event> cancelOne() {
        run.at(run.now + cancelEvery, this::cancelOne);
        List<Integer> jobs = running.keySet().stream().filter(this::isJob).toList();
        return jobs.isEmpty()
                ? List.of()
                : lose(running.get(jobs.get(random.nextInt(jobs.size()))).node(), "it was cancelled");
    }

    private List<Event> lose(NodeSpec node, String cause) {
        if (!isLive(node)) {
            return List.of();
        }
        end(node.store().id());
        return List.of(new Event.NodeLost(node.id(), cause));
    }

    void release(int store) {
        releases++;
        waiting.remove(store);
        end(store);
    }

    private void end(int store) {
        Job job = running.remove(store);
        if (job != null && isJob(store)) {
            coreSeconds += job.node().slots() * (run.now - job.start());
        }
    }

    boolean isLive(NodeSpec node) {
        Job job = running.get(node.store().id());
        return job != null && job.node().id() == node.id();
    }

    void close() {
        List.copyOf(running.keySet()).forEach(this::end);
    }
}
