package dev.farflow.internal.core;

import com.google.common.collect.Multiset;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.Pool;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.unit.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A run under way, at one moment.
 *
 * @param ran the tasks that have run and succeeded; the rest of those that are done were reused
 * @param counts by state, as in {@link Waits.Wait}, how many tasks are in it
 * @param tasks the most urgent ones in each state, or those that were asked for
 */
public record Overview(
        Progress progress,
        int ran,
        Map<String, Integer> counts,
        List<Waits.Wait> tasks,
        List<Failure> failures,
        List<Node> nodes,
        Traffic traffic) {
    /**
     * Which tasks to describe.
     *
     * @param name a task's id, a key for all the tasks that it expands to, or empty for any
     * @param most how many of each state
     */
    public record Selection(String name, int most) {
        public static final Selection NONE = new Selection("", 0);

        public boolean includes(String task) {
            return name.isEmpty()
                    || (task.startsWith(name) && (task.length() == name.length() || task.charAt(name.length()) == '['));
        }
    }

    /**
     * A node that is there, or has been asked for.
     *
     * @param state queued, active or draining
     * @param seconds for how long it has been queued or, once it has come, been there
     * @param secondsLeft until its job's time limit; infinite if it has none
     * @param reason why it is still queued, if the batch system has said, or for how long it was
     */
    public record Node(
            String site,
            String name,
            String state,
            int slots,
            int running,
            double seconds,
            double secondsLeft,
            String reason) {}

    /** Of a run that has no plan yet. */
    public static Overview ofTasks(int total) {
        return new Overview(
                new Progress(total, 0, 0, 0, 0, 0), 0, Map.of(), List.of(), List.of(), List.of(), Traffic.NONE);
    }

    public int count(String state) {
        return counts.getOrDefault(state, 0);
    }

    static List<Node> nodesOf(Cluster cluster, Multiset<Integer> runningByStore, double now) {
        List<Node> nodes = new ArrayList<>();
        for (int store = 0; store < cluster.storeCount(); store++) {
            String site = cluster.topology().name(cluster.store(store).site());
            String name = cluster.store(store).name();
            ClusterNode node = cluster.nodeOn(store);
            Pool pool = cluster.poolOf(store);
            Double askedAt = pool == null ? null : pool.requested().get(store);
            if (node != null && node.spec().slots() > 0) {
                nodes.add(new Node(
                        site,
                        name,
                        node.isActive() ? "active" : "draining",
                        node.spec().slots(),
                        runningByStore.count(store),
                        now - node.joinedAt(),
                        node.secondsLeft(now),
                        node.isElastic() && !Double.isNaN(node.waitSeconds())
                                ? "it was queued for " + Units.formatSeconds(Math.ceil(node.waitSeconds()))
                                : ""));
            } else if (pool != null && askedAt != null) {
                nodes.add(new Node(
                        site,
                        name,
                        "queued",
                        pool.spec().size().cores(),
                        0,
                        now - askedAt,
                        pool.spec().timeLimit(),
                        pool.reason()));
            }
        }
        return nodes;
    }
}
