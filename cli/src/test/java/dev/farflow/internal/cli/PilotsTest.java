package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PilotsTest extends TestbedTest {
    private String queue() throws IOException {
        return area.control("on", "b", "squeue", "--noheader", "--states=PD,R", "--format=%i %N");
    }

    @Test
    void aRunSpansSshAndSlurmAndAJobThatIsEndedIsALostNode() throws Exception {
        build("--sites", "a,b", "--slurm", "b");
        here.workflow("""
                make: {site: a, outputs: [x], run: hostname >x}
                use:
                  site: b
                  inputs: [x]
                  outputs: [y]
                  run: |
                    [[ -e $here/job ]] || { echo $SLURM_JOB_ID >"$here/job"; sleep 100; }
                    echo $(<x) $SLURM_JOB_ID >y
                """);
        Workspace.Running run = startRun();
        String first = here.awaitLine("job");
        // Slurm ends a job in the same way at its time limit, which cannot be less than a minute.
        area.control("on", "b", "scancel", first);

        assertThat(run.finish().succeeded().err()).containsPattern("node b-[12] is lost");
        assertThat(here.read("y")).matches("a \\d+\n").isNotEqualTo("a " + first + "\n");
        Workspace.await("the jobs have ended", () -> queue().isBlank());
    }

    @Test
    void workDoesNotWaitForAQueuedSiteWhoseJobsAreThenCancelled() throws Exception {
        build("--sites", "a,b", "--slurm", "b");
        amendSites("slurm: {", "slurm: {args: [--hold], ");
        here.workflow("""
                each:
                  foreach: {n: [1, 2, 3, 4, 5, 6]}
                  outputs: [o$n]
                  run: until [[ -e $here/go ]]; do sleep 0.05; done; hostname >$output
                """);

        Workspace.Running run = startRun("--strategy", "strip-metis");
        Workspace.await("a job is queued", () -> !queue().isBlank());
        here.write("go", "");

        assertThat(run.finish().succeeded().json().get("placement"))
                .hasSize(6)
                .allMatch(site -> site.asText().equals("a"));
        Workspace.await("the jobs have ended", () -> queue().isBlank());
        assertThat(area.control("on", "b", "squeue", "--noheader", "--states=all", "--format=%T")
                        .lines())
                .isNotEmpty()
                .containsOnly("CANCELLED");
    }

    @Test
    void gridEngineJobsAreSubmittedReplacedAndWithdrawnByTheSitesOwnCommands() throws Exception {
        build("--sites", "a", "--sge", "a");
        amendSites("status: qstat", "status: qstatt");
        assertThat(start("sites", "check").finish().out())
                .contains("status command of site a cannot run: qstatt: command not found");
        amendSites("qstatt", "\"qstat | awk '$5 !~ /E/'\"");
        here.workflow("""
                t:
                  outputs: [x]
                  run: |
                    [[ -e $here/job ]] || { echo $JOB_ID >"$here/job"; sleep 100; }
                    echo $JOB_ID >x
                """);
        Workspace.Running run = startRun();
        String first = here.awaitLine("job");

        area.control("on", "a", "qdel", first);

        assertThat(run.finish().succeeded().err()).containsPattern("node a-[12] is lost");
        assertThat(here.read("x")).matches("\\d+\n").isNotEqualTo(first + "\n");
        Workspace.await(
                "the queue is empty",
                () -> area.control("on", "a", "qstat", "-u", "*").isBlank());
    }

    @Test
    void agentsMayBeStartedByACommandOrByHand() throws Exception {
        build("--sites", "a,b");
        amendSites("ssh: 'a'", "ssh: a\n    launch: test -s $ticket && BY=command $agent");
        amendSites("ssh: 'b'", "ssh: b\n    launch: manual");
        here.workflow("""
                one: {site: a, outputs: [x], run: echo $BY >x}
                two: {site: b, inputs: [x], outputs: [y], run: echo $(<x) $BY >y}
                """);
        Workspace.Running run = startRun();
        Pattern advice = Pattern.compile("farflow agent ~/(\\S+)");
        Workspace.await(
                "the run says how to join",
                () -> advice.matcher(Files.readString(run.err())).find());
        String ticket = advice.matcher(Files.readString(run.err()))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        Workspace.Running agent = here.start(
                List.of(area.folder() + "/bin/testbed-ctl", "on", "b"),
                Map.of("BY", "hand"),
                "agent",
                area.folder() + "/sites/b/home/" + ticket);

        run.finish().succeeded();
        agent.finish().succeeded();
        assertThat(here.read("y")).isEqualTo("command hand\n");
    }
}
