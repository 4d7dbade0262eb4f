package example;

import dev.farflow.api.Flow;
import dev.farflow.api.Forecast;
import dev.farflow.api.Planning;
import dev.farflow.api.Sites;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Builds a workflow in the current folder and compares two strategies on it. It needs only the partitioner. */
public final class PlanSquares {
    private PlanSquares() {}

    static Flow flow() {
        Flow.Builder flow = Flow.builder("squares", Path.of(""));
        flow.task("square", "echo $((n * n)) >\"$output\"")
                .foreach("n", List.of("1", "2", "3", "4"))
                .outputs("squares/$n.txt");
        flow.gather("sum", "squares/$n.txt", "sum.txt", "awk '{ s += $1 } END { print s }' \"${inputs[@]}\" >sum.txt");
        return flow.build();
    }

    static Sites sites() {
        Map<String, Integer> small = Map.of("slots", 2);
        return Sites.of(Map.of("sites", new TreeMap<>(Map.of("north", small, "south", small))));
    }

    public static void main(String[] args) {
        for (String strategy : List.of("auto", "in-turn")) {
            Forecast forecast = Planning.on(sites()).withStrategy(strategy).plan(flow());
            System.out.println(strategy + ": " + forecast.crossSiteBytes() + " bytes predicted to cross");
        }
    }
}
