package dev.farflow.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.SitesFile;
import dev.farflow.internal.workflow.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Elastic pools on a simulated clock, from real sites and workflow files. Tasks take as long as their estimates. */
class PoolsTest {
    private static final String FOUR_JOBS = "sites: {hpc: {ssh: hpc, slots: 2, slurm: {nodes: 4, time: 10m}}}\n";

    @TempDir
    Path folder;

    private IdealRun run(String sites, String tasks, IdealQueue queue) throws IOException {
        Problem problem = Problem.of(
                WorkflowFile.read(
                        Files.writeString(folder.resolve("flow.yaml"), "tasks:\n" + tasks), ReadOptions.DEFAULT),
                SitesFile.read(Files.writeString(folder.resolve("sites.yaml"), sites)));
        return new IdealRun(problem, Planner.plan(problem, IdealRun.AUTO), false, Task::estimate, queue);
    }

    private static String task(String id, int seconds, String more) {
        return "  %s: {run: x, outputs: [%s.out], estimate: {time: %ds, size: 1 MB}, %s}\n"
                .formatted(id, id, seconds, more);
    }

    /** So many chains, in each of which a task reads what the one before has made. */
    private static String chains(int count, int length, int seconds) {
        return IntStream.range(0, count * length)
                .mapToObj(n -> task("t" + n, seconds, n < count ? "" : "inputs: [t" + (n - count) + ".out]"))
                .collect(Collectors.joining());
    }

    @Test
    void workOfFiveTimeLimitsKeepsItsJobsBusyAndRunsNoTaskTwice() throws IOException {
        IdealQueue queue = new IdealQueue(30);

        IdealRun run = run(FOUR_JOBS, chains(8, 100, 30), queue);

        assertThat(run.outcome.status()).isEqualTo(Outcome.Status.SUCCEEDED);
        assertThat(run.starts).isEqualTo(800);
        assertThat(run.work() / queue.coreSeconds).isGreaterThan(0.95);
        assertThat(run.now).isLessThan(3000 * 1.15);
    }

    @ParameterizedTest
    @ValueSource(strings = {"storage: /shared", "scratch: /local"})
    void aCancelledJobCostsOnlyItsRunningAttempts(String place) throws IOException {
        IdealRun run = run(
                FOUR_JOBS.replace("slots", place + ", slots"),
                chains(8, 20, 30),
                new IdealQueue(10).cancellingAJobEvery(95));

        assertThat(run.outcome.status()).isEqualTo(Outcome.Status.SUCCEEDED);
        assertThat(run.work()).isEqualTo(160 * 30);
        assertThat(run.starts).isBetween(161, 160 + 2 * (int) (run.now / 95));
    }

    @Test
    void backupsOnTheLoginNodeAreBoundedAndStillSaveALongChain() throws IOException {
        IdealRun run = run(
                FOUR_JOBS.replace("10m", "9h"),
                chains(1, 30, 300).replace("1 MB", "1 GB"),
                new IdealQueue(10).cancellingAJobEvery(2000));

        assertThat(run.work()).isEqualTo(30 * 300);
        assertThat(run.removals).isEqualTo(29 - 10);
    }

    @Test
    void aPoolGrowsAtOnceThoughNoTwoTasksNeedTheSameMemory() throws IOException {
        IdealQueue queue = new IdealQueue(100);
        String tasks = IntStream.range(0, 640)
                .mapToObj(n -> task("t" + n, 60, "memory: " + (n + 1) + "MB"))
                .collect(Collectors.joining());

        run("sites: {hpc: {ssh: hpc, slots: 32, slurm: {nodes: 50}}}", tasks, queue);

        assertThat(queue.requests.values()).hasSize(20).allMatch(time -> time < 1);
    }

    @Test
    void oneChainAsksForOneJob() throws IOException {
        IdealQueue queue = new IdealQueue(30);

        run(FOUR_JOBS, chains(1, 10, 20), queue);

        assertThat(queue.requests.size()).isEqualTo(1);
    }

    @Test
    void jobsComeAheadOfAFanOutAndGoAfterIt() throws IOException {
        IdealQueue queue = new IdealQueue(30);
        List<String> middle = IntStream.range(0, 8).mapToObj(n -> "m" + n).toList();

        IdealRun run = run(
                FOUR_JOBS,
                task("first", 100, "")
                        + middle.stream()
                                .map(id -> task(id, 100, "inputs: [first.out]"))
                                .collect(Collectors.joining())
                        + task(
                                "last",
                                200,
                                "inputs: "
                                        + middle.stream().map(id -> id + ".out").toList()),
                queue);

        assertThat(queue.requests.values().stream().filter(time -> time > 90 && time < 105))
                .hasSize(3);
        assertThat(queue.releases).isEqualTo(3);
        assertThat(run.starts).isEqualTo(10);
        assertThat(run.now).isLessThan(30 + 400 + 5);
    }

    @Test
    void onlyATaskThatNeedsAGpuHasAJobWithOneSubmitted() throws IOException {
        String sites = "sites: {hpc: {ssh: hpc, slots: 2, slurm: [{nodes: 1, resources: {gpu: 1}}, {nodes: 1}]}}";
        IdealQueue plain = new IdealQueue(5);
        IdealQueue mixed = new IdealQueue(5);

        run(sites, chains(6, 1, 60), plain);
        run(sites, chains(6, 1, 60) + task("train", 60, "resources: {gpu: 1}"), mixed);

        assertThat(plain.requests.keySet()).hasSize(1);
        assertThat(mixed.requests.keySet()).hasSize(2);
    }

    @Test
    void aRefusedRequestIsMadeAgainAfterGrowingPauses() throws IOException {
        IdealQueue queue = new IdealQueue(1).refusingTheFirst(4);

        IdealRun run = run(FOUR_JOBS, chains(1, 1, 20), queue);

        assertThat(run.outcome.status()).isEqualTo(Outcome.Status.SUCCEEDED);
        List<Double> times = queue.requests.values().stream().sorted().toList();
        assertThat(IntStream.range(1, 5).mapToObj(i -> (int) (times.get(i) - times.get(i - 1))))
                .containsExactly(2, 4, 8, 16);
    }

    @Test
    void aQueueThatAlwaysRefusesFailsTheRunWithItsWords() throws IOException {
        IdealRun run = run(FOUR_JOBS, chains(1, 1, 20), new IdealQueue(1).refusingTheFirst(1000));

        assertThat(run.outcome.failures())
                .singleElement()
                .extracting(Failure::message)
                .asString()
                .contains("the controller is down");
    }

    @ParameterizedTest
    @CsvSource({"1 MB, true", "100 GB, false"})
    void aQueueWaitMovesWorkOnlyIfItEndsSoonerWithItsTransfer(String size, boolean moves) throws IOException {
        String sites =
                "results: stay\nsites: {here: {slots: 1}, hpc: {ssh: hpc, slots: 1, slurm: [{resources: {gpu: 1}, time: 2m}]}}";
        String tasks = task("made", 100, "resources: {gpu: 1}").replace("1 MB", size)
                + task("read", 100, "inputs: [made.out]");

        IdealRun run = run(sites, tasks, new IdealQueue(600));

        assertThat(run.outcome.status()).isEqualTo(Outcome.Status.SUCCEEDED);
        assertThat(run.bytes() > 0).isEqualTo(moves);
        assertThat(run.now < 1200).isEqualTo(moves);
    }
}
