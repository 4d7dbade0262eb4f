package dev.farflow.internal.decision;

import dev.farflow.internal.site.Node;
import dev.farflow.internal.workflow.Demand;
import java.util.HashMap;
import java.util.Map;

/** What is still free on one node. */
final class Room {
    private final Map<String, Long> resources;
    private int cores;
    private long memoryBytes;

    Room(Node node) {
        cores = node.slots();
        memoryBytes = node.memoryBytes();
        resources = new HashMap<>(node.resources());
    }

    int freeCores() {
        return cores;
    }

    boolean hasFreeCore() {
        return cores > 0;
    }

    boolean admits(Demand demand) {
        if (demand.cores() > cores || demand.memoryBytes() > memoryBytes) {
            return false;
        }
        return demand.resources().entrySet().stream()
                .allMatch(need -> need.getValue() <= resources.getOrDefault(need.getKey(), 0L));
    }

    void occupy(Demand demand) {
        add(demand, -1);
    }

    void release(Demand demand) {
        add(demand, 1);
    }

    private void add(Demand demand, int sign) {
        cores += sign * demand.cores();
        memoryBytes += sign * demand.memoryBytes();
        demand.resources().forEach((name, amount) -> resources.merge(name, sign * amount, Long::sum));
    }
}
