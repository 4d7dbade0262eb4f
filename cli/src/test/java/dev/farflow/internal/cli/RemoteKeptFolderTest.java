package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RemoteKeptFolderTest extends TestbedTest {
    private String cat(String task) throws Exception {
        return start("shell", task, "--", "bash", "-c", "echo $HOSTNAME $FROM_SETUP $(cat $input tool.log)")
                .finish()
                .succeeded()
                .out();
    }

    private static long count(Path scratch) throws IOException {
        try (Stream<Path> paths = Files.walk(scratch)) {
            return paths.filter(path -> path.endsWith("enter")).count();
        }
    }

    @Test
    void aFolderIsEnteredBehindALoginHostAndAtABatchSiteUntilItsTaskSucceeds() throws Exception {
        build("--sites", "a,b", "--nodes", "a=1", "--slurm", "b");
        Path shared = area.folder().resolve("shared");
        sites("""
                a: {ssh: a, setup: QUICK FROM_SETUP=one, nodes: [a1], slots: 2, dedicated: true, scratch: %1$s/scratch}
                b: {ssh: b, setup: QUICK FROM_SETUP=two, slots: 1, scratch: %2$s, slurm: {}}
                """.formatted(area.folder(), shared));
        here.write("in", "given\n");
        here.workflow("""
                node: {site: a, inputs: [in], outputs: [x], run: 'echo why >tool.log; exit 3'}
                batch: {site: b, inputs: [in], outputs: [y], run: 'echo why >tool.log; echo >"$here/on"; until [[ -e $here/go ]]; do sleep 0.1; done; exit 3'}
                slow: {site: a, outputs: [z], run: 'until [[ -e $here/go ]]; do sleep 0.1; done; touch z'}
                """);
        Workspace.Running run = startRun("--keep-going");
        Workspace.await(
                "it has failed", () -> here.farflow("status", "node").out().contains("farflow shell"));

        // The batch task lasts through the two shells, so that its memory is sampled.
        here.awaitLine("on");
        assertThat(cat("node")).isEqualTo("a1 one given why\n");

        Keyboard.start(here, area.atHome(), "shell", "node").tryTheShell();
        here.write("go", "");
        assertThat(run.finish().err()).contains("farflow shell 'node'", "farflow shell 'batch'");
        assertThat(cat("batch")).isEqualTo("b two given why\n");
        assertThat(here.farflow("status", "batch", "--json")
                        .json()
                        .at("/details/0/attempts/0/peakMemoryBytes")
                        .asLong())
                .isPositive();

        here.workflow("batch: {site: a, outputs: [y], run: touch y}");
        run();
        assertThat(count(shared)).isZero();
        assertThat(count(area.scratchOf("a1"))).isOne();
        assertThat(start("clean").finish().succeeded().out()).contains("1 kept folder");
        assertThat(count(area.scratchOf("a1"))).isZero();

        checkThatOneOnABatchJobsOwnDiskIsNotPromised();
    }

    /** It shares the testbed, which takes long to start. */
    private void checkThatOneOnABatchJobsOwnDiskIsNotPromised() throws Exception {
        sites("b: {ssh: b, setup: QUICK, slots: 1, scratch: %s/scratch, slurm: {}}".formatted(area.folder()));
        here.workflow("t: {outputs: [x], run: 'echo $HOSTNAME >$here/host; exit 3'}");

        assertThat(start(here.runArguments()).finish().err())
                .contains("on its node's own disk")
                .doesNotContain("farflow shell");

        awaitTheQueueIsEmpty();
        Trees.tidyAway(area.scratchOf(here.read("host").strip()));
        assertThat(start("shell", "t", "--", "true").finish().err()).contains("that disk has gone with its job");
    }

    private void awaitTheQueueIsEmpty() throws Exception {
        Workspace.await(
                "the job has ended",
                () -> area.control("on", "b", "squeue", "--noheader").isBlank());
    }
}
