package dev.farflow.internal.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.simulation.Simulator;
import dev.farflow.internal.site.Network;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The planner's simulators and the core are separate programs, whose tie rules differ. This holds what the one predicts
 * against what the other does, with agents and links that behave just as estimated.
 */
class PredictionTest {
    private static final int SEEDS = Integer.getInteger("farflow.predictions", 40);

    /** With ties, all tasks take the same time and write the same size. */
    private static Problem draw(long seed, boolean ties) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Task> tasks = new ArrayList<>();
        List<String> above =
                random.ints(8, 0, 100).distinct().mapToObj(n -> "input" + n).toList();
        for (int level = random.nextInt(2, 7); level > 0; level--) {
            List<String> made = new ArrayList<>();
            for (int left = random.nextInt(4, 25); left > 0; left--) {
                String id = "t" + tasks.size();
                List<String> inputs = random.ints(random.nextInt(1, 4), 0, above.size())
                        .distinct()
                        .mapToObj(above::get)
                        .toList();
                Task task = IdealRun.task(
                        id,
                        inputs,
                        List.of(id),
                        ties
                                ? IdealRun.estimate(5, 10_000_000L)
                                : IdealRun.estimate(random.nextDouble(1, 20), random.nextLong(1000, 50_000_000)));
                tasks.add(new Task(
                        id,
                        id,
                        task.command(),
                        inputs,
                        List.of(),
                        task.outputs(),
                        List.of(),
                        new Demand(random.nextInt(8) == 0 ? 2 : 1, 0, Map.of()),
                        new Policy(List.of(), 0, null, random.nextBoolean()),
                        task.estimate(),
                        task.location()));
                made.add(id);
            }
            above = made;
        }
        return Problem.of(
                new Workflow(
                        "drawn",
                        Path.of("/"),
                        tasks,
                        List.of(),
                        path -> Optional.of(new InputFile(5_000_000, true, Set.of()))),
                new Platform(
                        Platform.uniform(random.nextInt(2, 5), random.nextInt(2, 5))
                                .sites(),
                        Network.DEFAULT,
                        0,
                        random.nextBoolean(),
                        random.nextBoolean()));
    }

    /**
     * A plan moves exactly the predicted bytes, and takes the predicted time unless tasks end at the very same
     * moment. The planner then chooses among all that have become ready, but the core hears of the ends one by one.
     */
    @ParameterizedTest
    @CsvSource({
        "auto, false, 0, 0.001",
        "strip-metis, false, 0, 0.001",
        "random, false, 0, 0.001",
        "auto, true, 0, 0.4",
        "random, true, 0, 0.25",
        "locality, false, 0, 0.001"
    })
    void theCoreDoesWhatThePlannerPredicts(String strategy, boolean ties, double bytesTolerance, double timeTolerance) {
        DoubleSummaryStatistics bytes = new DoubleSummaryStatistics();
        DoubleSummaryStatistics time = new DoubleSummaryStatistics();
        for (long seed = 1; seed <= SEEDS; seed++) {
            Problem problem = draw(seed, ties);
            Plan plan = Planner.plan(problem, new PlanOptions(strategy, seed));
            Prediction predicted = Simulator.predict(problem, plan);

            IdealRun run = new IdealRun(problem, plan, false, Task::estimate);

            bytes.accept((run.bytes() + 1.0) / (predicted.crossSiteBytes() + 1.0));
            time.accept(run.now / predicted.makespanSeconds());
        }
        System.out.printf(
                "%s%s, core over prediction: bytes %.3f to %.3f (mean %.3f), time %.3f to %.3f (mean %.3f)%n",
                strategy,
                ties ? " with ties" : "",
                bytes.getMin(),
                bytes.getMax(),
                bytes.getAverage(),
                time.getMin(),
                time.getMax(),
                time.getAverage());
        assertThat(List.of(bytes.getMin(), bytes.getMax()))
                .allSatisfy(ratio -> assertThat(ratio).isCloseTo(1, within(bytesTolerance)));
        assertThat(List.of(time.getMin(), time.getMax()))
                .allSatisfy(ratio -> assertThat(ratio).isCloseTo(1, within(timeTolerance)));
        assertThat(bytes.getAverage()).isCloseTo(1, within(0.03));
        assertThat(time.getAverage()).isCloseTo(1, within(ties ? 0.1 : 0.03));
    }
}
