package dev.farflow.internal.search;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FlowNetworkTest {
    private static final int NODES = 9;

    private record Arc(int from, int to, long capacity) {}

    @Test
    void findsTheCheapestOfAllCuts() {
        for (int seed = 0; seed < 300; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            List<Arc> arcs = Stream.generate(
                            () -> new Arc(random.nextInt(NODES), random.nextInt(NODES), random.nextInt(20)))
                    .limit(random.nextInt(50))
                    .toList();
            FlowNetwork network = new FlowNetwork();
            IntStream.range(2, NODES).forEach(node -> network.addNode());
            arcs.forEach(arc -> network.addArc(arc.from(), arc.to(), arc.capacity()));

            network.cut();

            long cheapest = IntStream.range(0, 1 << NODES)
                    .mapToObj(bits -> (IntPredicate) node -> (bits >> node & 1) == 1)
                    .filter(withSink -> withSink.test(FlowNetwork.SINK) && !withSink.test(FlowNetwork.SOURCE))
                    .mapToLong(withSink -> cost(arcs, withSink))
                    .min()
                    .orElseThrow();
            assertThat(network.isWithSink(FlowNetwork.SINK)).isTrue();
            assertThat(network.isWithSink(FlowNetwork.SOURCE)).isFalse();
            assertThat(cost(arcs, network::isWithSink)).as("seed %d", seed).isEqualTo(cheapest);
        }
    }

    private static long cost(List<Arc> arcs, IntPredicate withSink) {
        return arcs.stream()
                .filter(arc -> !withSink.test(arc.from()) && withSink.test(arc.to()))
                .mapToLong(Arc::capacity)
                .sum();
    }
}
