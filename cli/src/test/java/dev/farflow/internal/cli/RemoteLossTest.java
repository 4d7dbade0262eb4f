package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RemoteLossTest extends TestbedTest {
    @Test
    void whatAKilledSiteHeldIsMadeAgainElsewhere() throws Exception {
        build("--sites", "a,b");
        lease("5s");
        // Only its own site reads what a first task makes. A reader elsewhere could get a copy before the kill.
        here.workflow("""
                first: {foreach: {n: [1, 2, 3, 4]}, outputs: [a$n], run: 'echo $n >$output'}
                second:
                  foreach: {n: [1, 2, 3, 4]}
                  inputs: [a$n]
                  outputs: [b$n]
                  run: echo >"$here/on-$HOSTNAME"; until [[ -e $here/go ]]; do sleep 0.05; done; cat $input >$output
                all: {inputs: [b*], outputs: [sum], run: 'cat "${inputs[@]}" | paste -s >sum'}
                """);
        Workspace.Running run = startRun("--strategy", "strip-metis");
        here.awaitLine("on-b");
        area.control("kill", "b");
        here.write("go", "");

        assertThat(run.finish().succeeded().err()).contains("node b-1 is lost", "was lost; running first");
        assertThat(here.read("sum")).isEqualTo("1\t2\t3\t4\n");
        ReportedRun report = ReportedRun.of(here);
        assertThat(report.run().get("attempts"))
                .extracting(attempt -> report.word(attempt.get(5)))
                .contains("node lost");
    }

    private Workspace.Running startAChainAtTheOnlySite() throws Exception {
        here.workflow("""
                first: {outputs: [x], run: 'echo >>"$here/ran"; echo made >x'}
                second: {inputs: [x], outputs: [y], run: 'echo >"$here/on"; until [[ -e $here/go ]]; do sleep 0.05; done; cp x y'}
                """);
        Workspace.Running run = startRun();
        here.awaitLine("on");
        return run;
    }

    @Test
    void aSiteWhoseLeaseRanOutWhileTheCoordinatorSleptIsStartedAgainWithItsFiles() throws Exception {
        build("--sites", "a", "--nodes", "a=2");
        lease("5s");
        Workspace.Running run = startAChainAtTheOnlySite();

        run.signal("STOP");
        Workspace.await("the agents have left", () -> !area.control("ps", "a").contains("java"));
        here.write("go", "");
        run.signal("CONT");

        run.finish().succeeded();
        assertThat(here.read("y")).isEqualTo("made\n");
        assertThat(here.read("ran")).isEqualTo("\n");
    }

    @Test
    void aKilledGatewayIsStartedAgain() throws Exception {
        build("--sites", "a");
        Workspace.Running run = startAChainAtTheOnlySite();

        area.killAgent("a", "a");
        here.write("go", "");

        assertThat(run.finish().succeeded().err()).contains("it is started again");
        assertThat(here.read("y")).isEqualTo("made\n");
    }

    private void killTheCoordinatorDuringTwoTasks() throws Exception {
        here.workflow("""
                slow:
                  foreach: {n: [1, 2]}
                  outputs: [out$n]
                  run: echo >>"$here/ran$n"; until [[ -e $here/go$n ]]; do sleep 0.05; done; echo done >$output
                """);
        Workspace.Running run = startRun();
        here.awaitLine("ran1");
        here.awaitLine("ran2");
        run.process().destroyForcibly().waitFor();
    }

    @Test
    void aRestartTakesOverTasksThatStillRunAndThoseThatEndedMeanwhile() throws Exception {
        build("--sites", "a", "--nodes", "a=2");
        killTheCoordinatorDuringTwoTasks();
        here.write("go1", "");
        Workspace.Running again = startRun();
        here.awaitLine("out1");
        here.write("go2", "");
        again.finish().succeeded();

        assertThat(List.of(here.read("ran1"), here.read("ran2"))).containsOnly("\n");
        assertThat(here.read("out2")).isEqualTo("done\n");
    }

    @Test
    void withNoRestartNothingOutlivesTheLease() throws Exception {
        build("--sites", "a", "--nodes", "a=2");
        lease("5s");
        killTheCoordinatorDuringTwoTasks();

        assertThat(area.control("ps", "a")).contains("java");
        awaitNoProcessAt("a");
    }
}
