package dev.farflow.internal.simulation;

import static dev.farflow.internal.placement.WorkflowBuilder.MB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.placement.Testbed;
import dev.farflow.internal.placement.WorkflowBuilder;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.TaskSites;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Links carry a megabyte a second, with half a second of latency. */
class SimulatorTest {
    private final WorkflowBuilder builder = new WorkflowBuilder();

    private static Testbed sites(int... slots) {
        return Testbed.withSlots(slots).links(MB, 0.5);
    }

    private Prediction predict(Testbed testbed, int... sites) {
        return predict(testbed, new long[sites.length], sites);
    }

    private Prediction predict(Testbed testbed, long[] repeats, int... sites) {
        Plan plan = new Plan("given", Plan.Following.FIXED, sites, sites, repeats);
        return Simulator.predict(builder.on(testbed.build()), plan);
    }

    private OnDemandSimulation runOnDemand(Testbed testbed) {
        OnDemandSimulation simulation = new OnDemandSimulation(builder.on(testbed.build()));
        simulation.run();
        return simulation;
    }

    @Test
    void aFileCrossesOnceForEachSiteThatReadsIt() {
        builder.task("make").writes("x", 2 * MB);
        IntStream.range(0, 4).forEach(i -> builder.task("read" + i).reads("x"));

        Prediction prediction = predict(sites(2, 2, 2), 0, 0, 1, 1, 2);

        assertThat(prediction.bytesBetweenSites()[0]).containsExactly(0, 2 * MB, 2 * MB);
        assertThat(prediction.crossSiteBytes()).isEqualTo(4 * MB);
        assertThat(prediction.makespanSeconds()).isEqualTo(1 + 2.5 + 1);
    }

    @Test
    void filesQueueOnALink() {
        builder.task("make").writes("x", 3 * MB).writes("y", MB);
        builder.task("readX").reads("x").takes(0);
        builder.task("readY").reads("y").takes(10);

        assertThat(predict(sites(1, 2), 0, 1, 1).makespanSeconds()).isEqualTo(1 + 4.5 + 10);
    }

    @Test
    void inputsLeaveForTheMostUrgentReaderFirst() {
        builder.input("x", 3 * MB, true);
        builder.input("y", MB, true);
        builder.task("readX").reads("x").takes(1);
        builder.task("readY").reads("y").takes(10);

        assertThat(predict(sites(0, 2).inputsAtHome(), 1, 1).makespanSeconds()).isEqualTo(1.5 + 10);
    }

    @Test
    void anInputComesFromTheHolderWithTheFastestLink() {
        builder.input("x", MB, true, "b");
        builder.task("atC").reads("x");
        builder.task("atD").reads("x");

        long[][] bytes = predict(sites(1, 1, 1, 1).inputsAtHome().link(1, 2, 10 * MB), 2, 3)
                .bytesBetweenSites();

        assertThat(bytes[0]).containsExactly(0, 0, 0, MB);
        assertThat(bytes[1]).containsExactly(0, 0, MB, 0);
    }

    @Test
    void theRunLastsUntilItsResultsAreHome() {
        builder.task("make").writes("result", 4 * MB);

        Prediction prediction = predict(sites(0, 1).resultsComeHome(), 1);

        assertThat(prediction.bytesBetweenSites()[1][0]).isEqualTo(4 * MB);
        assertThat(prediction.makespanSeconds()).isEqualTo(1 + 4.5);
    }

    @Test
    void aRepeatedTaskFetchesItsInputsAndSparesItsOutputsTheJourney() {
        builder.task("seed").writes("small", MB);
        builder.task("grow").reads("small").writes("large", 100 * MB);
        builder.task("atB").reads("large");
        builder.task("atC").reads("large");

        Prediction prediction = predict(sites(1, 1, 1), new long[] {0, 0b110, 0, 0}, 0, 0, 1, 2);

        assertThat(prediction.crossSiteBytes()).isEqualTo(2 * MB);
        assertThat(prediction.makespanSeconds()).isEqualTo(1 + 1.5 + 1 + 1);
    }

    @Test
    void aFreeSlotTakesTheHighestRankedTask() {
        builder.task("leaf").takes(2);
        builder.task("head").takes(1);
        builder.task("tail").after("head").takes(5);

        assertThat(predict(sites(1, 1), 0, 0, 1).makespanSeconds()).isEqualTo(6);
    }

    @Test
    void aTaskThatFitsOvertakesOneThatDoesNot() {
        builder.task("train").needs(1, 0, Map.of("gpu", 1L)).takes(10);
        builder.task("test").needs(1, 0, Map.of("gpu", 1L)).takes(8);
        builder.task("plot").needs(2, 0, Map.of()).takes(7);
        builder.task("count").needs(2, 0, Map.of()).takes(6);

        assertThat(predict(sites().site(1, 3, 1, Map.of("gpu", 1L)), 0, 0, 0, 0).makespanSeconds())
                .isEqualTo(18);
    }

    @Test
    void memoryIsNotPooledBetweenNodesAndSpeedDividesTime() {
        IntStream.range(0, 3)
                .forEach(
                        i -> builder.task("t" + i).needs(1, 5000 * MB, Map.of()).takes(6));

        assertThat(predict(sites().site(2, 4, 2, Map.of()), 0, 0, 0).makespanSeconds())
                .isEqualTo(3 + 3);
    }

    @Test
    void aTaskGoesToTheNodeThatMadeMostOfItsInput() {
        builder.task("small").writes("x", MB);
        builder.task("large").writes("y", 2 * MB);
        builder.task("join").reads("x", "y");
        FixedSimulation simulation =
                new FixedSimulation(builder.on(sites().site(2, 1, 1, Map.of()).build()));

        simulation.run(new int[3]);

        assertThat(simulation.nodes()).containsExactly(0, 1, 1);
    }

    @Test
    void aRunIsNotAffectedByTheOneBefore() {
        builder.input("in", MB, true);
        builder.task("make").reads("in").writes("x", MB);
        builder.task("read").reads("x");
        FixedSimulation simulation =
                new FixedSimulation(builder.on(sites(1, 1).inputsAtHome().build()));

        simulation.run(new TaskSites(new int[] {0, 0}, new long[] {0b10, 0b10}));
        simulation.run(new int[] {1, 0});

        assertThat(simulation.crossSiteBytes()).isEqualTo(2 * MB);
        assertThat(simulation.makespanSeconds()).isEqualTo(1.5 + 1 + 1.5 + 1);
    }

    @Test
    void onDemandATaskQueuesWithItsInputAndFetchesTheRestOnceItHasASlot() {
        builder.task("small").writes("x", MB).pinnedTo("a").takes(1);
        builder.task("large").writes("y", 2 * MB).pinnedTo("b").takes(5);
        builder.task("join").reads("x", "y");

        OnDemandSimulation simulation = runOnDemand(sites(1, 1));

        assertThat(simulation.sites()).containsExactly(0, 1, 1);
        assertThat(simulation.makespanSeconds()).isEqualTo(5 + 1.5 + 1);
    }

    @Test
    void onDemandAnIdleSiteStealsTheHighestRankedTaskThatIsNotPinned() {
        builder.task("first").reads("in").takes(10);
        builder.task("pinned").reads("in").takes(9).pinnedTo("a");
        builder.task("last").reads("in").takes(1);
        builder.task("stolen").reads("in").takes(8);

        OnDemandSimulation simulation =
                runOnDemand(sites(1).site(1, 1, 0.1, Map.of()).inputsAtHome());

        assertThat(simulation.sites()).containsExactly(0, 0, 0, 1);
    }

    @Test
    void onDemandATaskIsNotStolenIfFetchingItsInputTakesLongerThanRunningIt() {
        builder.task("make").writes("large", 5 * MB).writes("small", MB).pinnedTo("a");
        builder.task("long").reads("large").takes(20);
        builder.task("stays").reads("large").takes(4);
        builder.task("stolen").reads("small").takes(2);

        assertThat(runOnDemand(sites(1, 1)).sites()).containsExactly(0, 0, 0, 1);
    }

    @Test
    void onDemandASiteRunsWhatIsNearItsInputsBeforeWhatAnySiteCouldRun() {
        for (int chain = 0; chain < 4; chain++) {
            builder.task("make" + chain).writes("f" + chain, MB).takes(10 + chain);
            builder.task("read" + chain).reads("f" + chain).takes(5);
        }

        assertThat(runOnDemand(sites(1, 1)).crossSiteBytes()).isZero();
    }

    @Test
    void onDemandOnlyTheSitesThatATaskNamesStealIt() {
        IntStream.range(0, 4).forEach(i -> builder.task("t" + i).pinnedTo("a", "b"));

        assertThat(runOnDemand(sites(1, 1, 1)).sites()).containsOnly(0, 1);
    }

    /** More than 4,096 tasks, with many equal ranks, on sites whose nodes differ in how many tasks they hold. */
    @Test
    void leavingOutTheNodesChangesNoPrediction() {
        Random random = new Random(1);
        int tasks = 5000;
        for (int task = 0; task < tasks; task++) {
            WorkflowBuilder.Step step = builder.task("t" + task)
                    .needs(2, 3000 * MB, Map.of())
                    .writes("f" + task, random.nextInt(100_000))
                    .takes(random.nextInt(4));
            random.ints(task < 100 ? 0 : random.nextInt(3), 0, Math.max(1, task))
                    .distinct()
                    .forEach(parent -> step.reads("f" + parent));
        }
        Problem problem =
                builder.on(sites(2, 5).site(3, 8, 2, Map.of()).resultsComeHome().build());
        FixedSimulation quick = FixedSimulation.withoutNodes(problem);
        FixedSimulation full = new FixedSimulation(problem);

        assertThat(quick.isUniform()).isTrue();
        for (int round = 0; round < 5; round++) {
            int[] sites = random.ints(tasks, 0, 3).toArray();
            quick.run(sites);
            full.run(sites);

            assertThat(quick.prediction()).usingRecursiveComparison().isEqualTo(full.prediction());
            assertThat(quick.lateness(1)).isEqualTo(full.lateness(1));
        }
    }
}
