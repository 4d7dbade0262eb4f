package dev.farflow.internal.core;

import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.SitesFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** What an event costs the core while nodes join and leave. {@code scripts/bench-churn} runs it. */
public final class ChurnBenchmark {
    private static final int SLOTS = 2;

    private ChurnBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        int nodes = Integer.parseInt(arguments[0]);
        int count = Integer.parseInt(arguments[1]);
        // The first run only has the JIT compile the core.
        run(nodes, Math.max(count / 5, 50 * nodes), new IdealQueue(20).cancellingAJobEvery(10));
        IdealQueue queue = new IdealQueue(20).cancellingAJobEvery(10);
        IdealRun run = run(nodes, count, queue);
        System.out.printf(
                "%s: %d attempts of %d tasks; %d nodes joined; %.0f%% of their core time in tasks%n",
                run.outcome.status(), run.starts, count, queue.joins, 100 * run.work() / queue.coreSeconds);
        for (int tenth = 0; tenth < 10; tenth++) {
            System.out.printf(
                    "tenth %2d: %8d events, %.1f us each%n",
                    tenth + 1, run.events[tenth], run.nanos[tenth] / 1e3 / run.events[tenth]);
        }
    }

    /** Layers that are four times as wide as there are slots. Each task reads two files of the layer before. */
    private static IdealRun run(int nodes, int count, IdealQueue queue) throws IOException {
        int width = 4 * nodes * SLOTS;
        SplittableRandom random = new SplittableRandom(1);
        List<Task> tasks = IntStream.range(0, count)
                .mapToObj(n -> IdealRun.task(
                        "t" + n,
                        n < width
                                ? List.of()
                                : List.of("f" + (n - width), "f" + ((n / width - 1) * width + (n + 1) % width)),
                        List.of("f" + n),
                        IdealRun.estimate(random.nextInt(10, 30), 1000L)))
                .toList();
        Path sites = Files.writeString(
                Files.createTempFile("sites", ".yaml"),
                "results: stay\nsites: {hpc: {ssh: hpc, storage: /shared, slots: %d, slurm: {nodes: %d, time: 10m}}}"
                        .formatted(SLOTS, nodes));
        Problem problem = Problem.of(
                new Workflow("churn", Path.of("/"), tasks, List.of(), path -> Optional.empty()), SitesFile.read(sites));
        Files.delete(sites);
        Plan inTurn = new Plan(
                "in turn",
                Plan.Following.FIXED,
                new int[count],
                IntStream.range(0, count).map(n -> n % nodes).toArray(),
                new long[count]);
        return new IdealRun(problem, inTurn, false, Task::estimate, queue);
    }
}
