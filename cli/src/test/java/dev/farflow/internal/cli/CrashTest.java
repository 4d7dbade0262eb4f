package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RunQueries;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Kills the real program at seeded moments. {@code -Dfarflow.kills=50} makes it more. */
class CrashTest extends WorkspaceTest {
    private static final int WIDTH = 5;
    private static final int LEVELS = 4;
    private static final String SITES = "sites: {a: {slots: 1, nodes: 2}, b: {slots: 1}}";
    private static final String[] OPTIONS = {"--strategy", "random"};

    private static void writeMesh(Workspace workspace) throws IOException {
        StringBuilder tasks = new StringBuilder();
        for (int level = 0; level < LEVELS; level++) {
            for (int x = 0; x < WIDTH; x++) {
                List<String> inputs = level == 0
                        ? List.of("seed")
                        : List.of("f" + (level - 1) + x, "f" + (level - 1) + (x + 1) % WIDTH);
                tasks.append(
                        "t%d%d: {inputs: %s, outputs: [f%d%d], run: '%s'}\n"
                                .formatted(
                                        level,
                                        x,
                                        inputs,
                                        level,
                                        x,
                                        "echo \"t${output#f}\" >> \"$here/ran\"; echo $output > $output; sleep 0.08; cat \"${inputs[@]}\" >> $output"));
            }
        }
        workspace.write("seed", "x".repeat(100_000));
        workspace.write("ran", "");
        workspace.sites(SITES);
        workspace.workflow(tasks.toString());
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void afterAKillTheSameCommandEndsInTheSameResultsAndRunsNoRecordedTaskAgain() throws Exception {
        writeMesh(here);
        here.run(OPTIONS).succeeded();
        int kills = Integer.getInteger("farflow.kills", 4);
        int recordedInAll = 0;
        for (int seed = 0; seed < kills; seed++) {
            Workspace crashed = new Workspace(here.path("seed-" + seed));
            writeMesh(crashed);
            kill(crashed, new SplittableRandom(seed));
            List<String> recorded = Journal.consult(
                            StateFolder.in(crashed.folder),
                            journal -> new RunQueries(journal)
                                    .finishedTasks("").stream()
                                            .map(RunQueries.FinishedTask::task)
                                            .toList())
                    .orElse(List.of());
            crashed.write("ran", "");

            crashed.run(OPTIONS).succeeded();

            assertThat(crashed.read("ran").lines().filter(recorded::contains))
                    .as("seed %d", seed)
                    .isEmpty();
            for (int x = 0; x < WIDTH; x++) {
                String result = "f" + (LEVELS - 1) + x;
                assertThat(crashed.path(result)).as("seed %d", seed).hasSameBinaryContentAs(here.path(result));
            }
            recordedInAll += recorded.size();
        }
        System.out.println(kills + " kills, with " + recordedInAll + " tasks recorded before them");
        assertThat(recordedInAll).isPositive();
    }

    /** A little after a seeded number of tasks have begun; with none, while the journal is being made. */
    private static void kill(Workspace workspace, SplittableRandom random) throws Exception {
        int begun = Math.max(0, random.nextInt(-2, WIDTH * LEVELS + 1));
        var running = workspace.start(Map.of(), workspace.runArguments(OPTIONS));
        Workspace.await(
                "the moment has come",
                () -> Files.exists(workspace.path(".farflow"))
                        && workspace.read("ran").lines().count() >= begun);
        Thread.sleep(random.nextInt(begun == 0 ? 600 : 120));
        running.process().destroyForcibly();
        running.finish();
    }
}
