package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SlurmPoolsTest extends TestbedTest {
    @BeforeEach
    void startSlurm() throws IOException {
        build("--sites", "a", "--slurm", "a");
    }

    private List<String> jobs(String states, String format) throws IOException {
        return area.control("on", "a", "squeue", "--noheader", "--all", "--states=" + states, "--format=" + format)
                .lines()
                .toList();
    }

    @Test
    void eachShapeIsRequestedDespiteASubmitLimitAndTheUsersSettingsAndOnlyWhenThereIsWork() throws Exception {
        Files.setAttribute(here.write("bin/sbatch", """
                #!/bin/bash
                if [[ $* != *--test-only* ]] && mkdir "${0%/*}/refused" 2>/dev/null; then
                  echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2
                  exit 1
                fi
                PATH=${PATH#*:} exec sbatch "$@"
                """), "unix:mode", 0755);
        sites("""
                a:
                  ssh: a
                  setup: QUICK PATH=%s:$PATH SQUEUE_PARTITION=short SQUEUE_STATES=CD
                  slurm:
                    - {partition: hidden, slots: 1, memory: 600MiB, args: [--comment=mine]}
                    - {partition: gpu, slots: 1, memory: 500MiB, resources: {gpu: 2}}
                """.formatted(here.path("bin")));
        here.workflow("""
                plain: {outputs: [x], memory: 550MiB, run: echo $SLURM_JOB_PARTITION $SLURM_MEM_PER_NODE >x}
                train: {inputs: [x], outputs: [y], resources: {gpu: 1}, run: echo $(<x) $SLURM_JOB_GPUS $CUDA_VISIBLE_DEVICES >y}
                """);

        assertThat(startRun().finish().succeeded().err())
                .contains("QOSMaxSubmitJobPerUserLimit")
                .doesNotContain("is lost");

        assertThat(here.read("y")).isEqualTo("hidden 600 0,1 0\n");
        assertThat(jobs("all", "%P %k")).containsExactlyInAnyOrder("hidden mine", "gpu (null)");
        run();
        assertThat(jobs("all", "%i")).hasSize(2);
        Workspace.await("the queue is empty", () -> jobs("PD,R", "%i").isEmpty());
    }

    @Test
    void workOutlastsTheTimeLimitAndNoTaskStartsWhereItCannotEnd() throws Exception {
        sites("a: {ssh: a, setup: QUICK, slots: 1, scratch: %s/scratch, slurm: {time: 1m}}".formatted(area.folder()));
        here.workflow("""
                first: {outputs: [x], estimate: {time: 15s}, run: 'echo $SLURM_JOB_ID | tee -a "$here/ran" >x; sleep 15'}
                second: {inputs: [x], outputs: [y], estimate: {time: 50s}, run: 'echo $SLURM_JOB_ID | tee -a "$here/ran" | cat x - >y'}
                """);

        run();

        assertThat(here.read("y").lines()).hasSize(2).doesNotHaveDuplicates();
        assertThat(here.read("ran")).isEqualTo(here.read("y"));
    }

    @Test
    void whatCanNeverRunIsRefusedAtTheStart() throws Exception {
        here.workflow("t: {outputs: [x], estimate: {time: 90s}, run: touch x}");
        sites("a: {ssh: a, slots: 1, slurm: {partition: short, time: 1h}}");
        assertThat(startRun().finish().err()).contains("Slurm can never start", "PartitionTimeLimit");
        assertThat(start("sites", "check").finish().out()).contains("Slurm can never start");

        sites("a: {ssh: a, slots: 1, slurm: {partition: short}}");
        assertThat(startRun().finish().err()).contains("task t fits no job");
        assertThat(jobs("all", "%i")).isEmpty();
    }

    @Test
    void drainedNodesAreWaitedForAndStatusGivesSlurmsReason() throws Exception {
        sites("a: {ssh: a, setup: QUICK, slots: 1, slurm: {args: [--hold]}}");
        here.workflow("t: {outputs: [x], run: touch x}");
        area.control("on", "a", "scontrol", "update", "nodename=a[1-2]", "state=drain", "reason=repairs");
        Workspace.Running run = startRun();

        Workspace.await(
                "the run tells of the wait", () -> Files.readString(run.err()).contains("JobHeld"));
        Workspace.await("status does", () -> start("status").finish().out().contains("JobHeld"));

        area.control("on", "a", "scontrol", "update", "nodename=a[1-2]", "state=resume");
        area.control("on", "a", "scontrol", "release", jobs("PD", "%i").get(0));
        run.finish().succeeded();
    }
}
