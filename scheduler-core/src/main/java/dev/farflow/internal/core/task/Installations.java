package dev.farflow.internal.core.task;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.workflow.Software;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Has each site install a task's software once, and holds the task back until then, so that it ties up no node. */
public final class Installations {
    /** A registry or a channel may be away for a moment. */
    private static final int MOST_TRIES = 3;

    private record Key(int site, Software software) {}

    private record Held(TaskInstance instance, int generation) {
        boolean isWaiting() {
            return instance.generation() == generation;
        }
    }

    private static final class Installation {
        final Deque<Held> held = new ArrayDeque<>();
        /** Null while it is under way, and empty after a success. */
        @Nullable
        String failure;

        boolean reported;
        int tries;
        final Key key;

        Installation(Key key) {
            this.key = key;
        }
    }

    private final TaskGraph graph;
    private final Cluster cluster;
    private final StepQueue steps;
    private final Lifecycle lifecycle;
    private final Map<Key, Installation> installations = new HashMap<>();
    private final Map<Long, Installation> underWay = new HashMap<>();

    Installations(RunState state, Lifecycle lifecycle) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.steps = state.steps();
        this.lifecycle = lifecycle;
    }

    /** Begins what the instance will need at its site. Null if it needs nothing. */
    private @Nullable Installation of(TaskInstance instance) {
        Software software = graph.task(instance.task()).command().software().toInstall();
        return software.isEmpty()
                ? null
                : installations.computeIfAbsent(
                        new Key(instance.site(), software), key -> order(new Installation(key)));
    }

    private Installation order(Installation installation) {
        long id = steps.newId();
        installation.tries++;
        underWay.put(id, installation);
        steps.emit(new Action.Install(id, installation.key.site(), installation.key.software()));
        return installation;
    }

    void begin(TaskInstance instance) {
        of(instance);
    }

    /** Whether a blocked instance must stay so. The first that a failed installation holds back fails with it. */
    boolean holdBack(TaskInstance instance) {
        Installation installation = of(instance);
        if (installation == null || "".equals(installation.failure)) {
            return false;
        } else if (installation.failure == null) {
            installation.held.add(new Held(instance, instance.generation()));
        } else if (!installation.reported) {
            installation.reported = true;
            String id = graph.task(instance.task()).id();
            lifecycle.fail(
                    instance,
                    Failure.ofTask(
                            Failure.Kind.SYSTEM,
                            "task " + id + " cannot run at site "
                                    + cluster.topology().name(instance.site()) + ": " + installation.failure,
                            id));
        }
        return true;
    }

    public void ended(Event.Installed event) {
        Installation installation = underWay.remove(event.id());
        if (installation != null && !event.failure().isEmpty() && installation.tries < MOST_TRIES) {
            steps.backOff(2 + 2 * installation.tries, () -> order(installation));
        } else if (installation != null) {
            installation.failure = event.failure();
            installation.held.stream()
                    .filter(Held::isWaiting)
                    .map(Held::instance)
                    .toList()
                    .forEach(lifecycle::gather);
            installation.held.clear();
        }
    }

    public boolean holdsAny() {
        for (Installation installation : underWay.values()) {
            while (!installation.held.isEmpty() && !installation.held.element().isWaiting()) {
                installation.held.remove();
            }
        }
        return underWay.values().stream().anyMatch(installation -> !installation.held.isEmpty());
    }

    public boolean isInstalling(TaskInstance instance) {
        Installation installation = installations.get(new Key(
                instance.site(),
                graph.task(instance.task()).command().software().toInstall()));
        return installation != null && installation.failure == null;
    }
}
