package dev.farflow.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.simulation.Simulator;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PlannerTest {
    enum Shape {
        CHAIN,
        FAN_OUT,
        FAN_IN,
        NO_EDGES,
        TANGLE;

        boolean joins(int parent, int task, int taskCount, Random random) {
            return switch (this) {
                case CHAIN -> parent == task - 1;
                case FAN_OUT -> parent == 0;
                case FAN_IN -> task == taskCount - 1;
                case NO_EDGES -> false;
                case TANGLE -> random.nextInt(task) < 2;
            };
        }
    }

    @Property(seed = "1", tries = 40)
    void everyStrategyHonoursPinsAndFitAndPredictsWhatItsPlacementMoves(
            @ForAll Shape shape,
            @ForAll @IntRange(min = 1, max = 60) int taskCount,
            @ForAll @IntRange(min = 1, max = 9) int siteCount,
            @ForAll long seed) {
        Problem problem = draw(shape, taskCount, siteCount, new Random(seed));

        for (String strategy : Planner.strategies()) {
            Plan plan = Planner.plan(problem, new PlanOptions(strategy, seed));

            for (int task = 0; task < taskCount; task++) {
                Task declared = problem.workflow().task(task);
                Node node = problem.platform().nodes().get(plan.nodes()[task]);
                assertThat(node.site()).isEqualTo(plan.sites()[task]);
                assertThat(declared.demand().fitsIn(node.size())).isTrue();
                assertThat(declared.policy().sites())
                        .isSubsetOf(problem.platform().site(node.site()).name());
            }
            Prediction prediction = Simulator.predict(problem, plan);
            assertThat(prediction.crossSiteBytes()).isEqualTo(bytesThatMustCross(problem, plan));
            assertThat(prediction.makespanSeconds()).isGreaterThanOrEqualTo(problem.rank(0));
        }
    }

    /** Sites of unequal size, a home that may have no slots, and some tasks that are pinned or wide. */
    private static Problem draw(Shape shape, int taskCount, int siteCount, Random random) {
        Testbed testbed = new Testbed().inputsAtHome().resultsComeHome();
        for (int site = 0; site < siteCount - 1; site++) {
            testbed.site(1 + random.nextInt(3), random.nextInt(4) + Math.min(site, 1), 1, Map.of());
        }
        Platform platform = testbed.site(2, 4, 1, Map.of()).build();
        WorkflowBuilder builder = new WorkflowBuilder();
        for (int task = 0; task < taskCount; task++) {
            WorkflowBuilder.Step step = builder.task("t" + task)
                    .reads("input" + random.nextInt(5))
                    .writes("f" + task, random.nextInt(3) * (1L << random.nextInt(40)))
                    .takes(random.nextInt(10));
            for (int parent = 0; parent < task; parent++) {
                if (shape.joins(parent, task, taskCount, random)) {
                    step.reads("f" + parent);
                }
            }
            Site pin = platform.site(random.nextInt(siteCount));
            if (random.nextInt(8) == 0 && pin.slots() > 0) {
                step.pinnedTo(pin.name());
            } else if (random.nextInt(8) == 0) {
                step.needs(2 + random.nextInt(3), random.nextInt(8000) * WorkflowBuilder.MB, Map.of());
            }
        }
        return builder.on(platform);
    }

    private static long bytesThatMustCross(Problem problem, Plan plan) {
        Workflow workflow = problem.workflow();
        long bytes = 0;
        for (int file = 0; file < workflow.fileCount(); file++) {
            Set<Integer> destinations = new HashSet<>();
            Arrays.stream(workflow.readers(file)).forEach(reader -> destinations.add(plan.sites()[reader]));
            if (problem.results().comesHome(file)) {
                destinations.add(problem.platform().home());
            }
            int producer = workflow.producer(file);
            destinations.remove(
                    producer == Workflow.NO_TASK ? problem.platform().home() : plan.sites()[producer]);
            bytes += problem.bytes(file) * destinations.size();
        }
        return bytes;
    }

    @ParameterizedTest
    @MethodSource("dev.farflow.internal.placement.Planner#strategies")
    void theSameSeedGivesTheSamePlan(String strategy) {
        Problem problem = MosaicDag.survey(28, 4, 4)
                .addTo(new WorkflowBuilder(), "")
                .on(Testbed.withSlots(4, 4, 4).build());
        PlanOptions options = new PlanOptions(strategy, -1);

        assertThat(Planner.plan(problem, options).sites())
                .isEqualTo(Planner.plan(problem, options).sites());
    }

    @ParameterizedTest
    @MethodSource("dev.farflow.internal.placement.Planner#strategies")
    void unconnectedTasksAreSharedOutBySlots(String strategy) {
        WorkflowBuilder builder = new WorkflowBuilder();
        IntStream.range(0, 4000).forEach(task -> builder.task("t" + task));

        Plan plan = Planner.plan(builder.on(Testbed.withSlots(0, 1, 3).build()), new PlanOptions(strategy, 1));

        assertThat(plan.sites()).containsOnly(1, 2);
        assertThat(Arrays.stream(plan.sites()).filter(site -> site == 1).count())
                .isCloseTo(1000, within(80L));
    }

    @ParameterizedTest
    @MethodSource("dev.farflow.internal.placement.Planner#strategies")
    void aWorkflowWithNothingToDoCostsNothing(String strategy) {
        Problem problem = new WorkflowBuilder().on(Testbed.withSlots(1, 1).build());

        Plan plan = Planner.plan(problem, new PlanOptions(strategy, 1));

        assertThat(Simulator.predict(problem, plan).makespanSeconds()).isZero();
    }

    @Test
    void anUnknownStrategyIsRefusedWithASuggestion() {
        Problem problem = new WorkflowBuilder().on(Testbed.withSlots(1).build());

        assertThatThrownBy(() -> Planner.plan(problem, new PlanOptions("stripmetis", 1)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("did you mean 'strip-metis'?");
    }
}
