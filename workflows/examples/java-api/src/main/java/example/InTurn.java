package example;

import dev.farflow.api.strategy.Dag;
import dev.farflow.api.strategy.PlacementStrategy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Deals the tasks out to the sites, one each in turn. */
public final class InTurn implements PlacementStrategy {
    @Override
    public String name() {
        return "in-turn";
    }

    @Override
    public Map<String, String> place(Dag dag, long seed) {
        Map<String, String> placement = new HashMap<>();
        for (Dag.Task task : dag.tasks()) {
            List<String> sites = task.allowedSites();
            placement.put(task.id(), sites.get(placement.size() % sites.size()));
        }
        return placement;
    }
}
