package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.cli.WideArea.Direction;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The testbed itself, on which the tests of remote sites rely. */
@Tag("servers")
class WideAreaTest extends WorkspaceTest {
    @Test
    void eachHostHasItsOwnNameAndScratchAndEachSiteItsOwnHome() throws Exception {
        try (WideArea area = new WideArea("--sites", "a,b", "--nodes", "a=2")) {
            shell(area, "home", "ssh a \"ssh a1 'hostname | tee ~/mark $TESTBED/scratch/mark'\"");

            assertThat(area.scratchOf("a1").resolve("mark")).hasContent("a1");
            assertThat(shell(area, "a", "ssh a2 'cat ~/mark; ls $TESTBED/scratch'"))
                    .isEqualTo("a1");
            assertThat(shell(area, "home", "ssh b 'ls ~; ls $TESTBED/scratch'")).isEmpty();
        }
    }

    @Test
    void nothingConnectsToHomeOrAcrossTheEdgeOfACluster() throws Exception {
        try (WideArea area = new WideArea("--sites", "a,b", "--nodes", "a=1")) {
            area.control("on", "home", "bash", "-c", "$(command -v sshd) -f \"$TESTBED/hosts/b/sshd_config\"");
            Workspace.await("home listens", () -> connects(area, "home", "home"));

            assertThat(connects(area, "a", "home")).isFalse();
            assertThat(connects(area, "a1", "b")).isFalse();
            assertThat(connects(area, "b", shell(area, "a1", "hostname -i"))).isFalse();
            assertReaches(area, "a1", "a");
        }
    }

    @Test
    void countsEachByteOnceOnASlowLongLink() throws Exception {
        try (WideArea area = new WideArea("--sites", "a,b", "--rate", "100mbit", "--delay", "5ms")) {
            shell(area, "home", "head -c 100000 /dev/zero | ssh b 'cat >/dev/null'");
            area.control("reset");
            shell(area, "home", "head -c 10000000 /dev/zero | ssh a 'cat >/dev/null'");

            assertThat(area.counters()).hasSize(6);
            // The first login's last packets can arrive after the reset, and TCP repeats some if the delay line stalls.
            assertThat(area.counters().get(new Direction("home", "b"))).isLessThan(10_000L);
            assertThat(area.counters().get(new Direction("home", "a"))).isBetween(10_000_000L, 13_000_000L);
        }
    }

    @Test
    void aLinkIsNeverQuickerThanItsDelayAndRateAllow() throws Exception {
        try (WideArea far = new WideArea("--sites", "a", "--delay", "200ms");
                WideArea narrow = new WideArea("--sites", "a", "--rate", "8mbit")) {
            assertThat(timeAtHome(far, "</dev/tcp/a/22")).isGreaterThan(Duration.ofMillis(400));
            assertThat(timeAtHome(narrow, "head -c 2000000 /dev/zero | ssh a 'cat >/dev/null'"))
                    .isGreaterThan(Duration.ofMillis(1800));
        }
    }

    @Test
    void mendingUndoesACutButNotABlock() throws Exception {
        try (WideArea area = new WideArea("--sites", "a,b")) {
            assertReaches(area, "b", "a");
            area.control("block-sites");
            area.control("cut", "a");
            assertThat(connects(area, "home", "a")).isFalse();

            area.control("mend", "a");
            assertReaches(area, "home", "a");
            assertThat(connects(area, "b", "a")).isFalse();
        }
    }

    @Test
    void killingASiteEndsItsProcessesAndNoOthers() throws Exception {
        try (WideArea area = new WideArea("--sites", "a,b", "--nodes", "a=1")) {
            assertThat(area.control("ps", "a")).isEmpty();
            shell(area, "a1", "setsid --fork sleep 601 &>/dev/null");
            shell(area, "b", "setsid --fork sleep 602 &>/dev/null");
            Workspace.await("it is listed", () -> area.control("ps", "a").contains("sleep 601"));

            area.control("kill", "a");

            assertThat(area.control("ps", "a")).isEmpty();
            assertThat(connects(area, "home", "a")).isFalse();
            assertThat(area.control("ps", "b")).contains("sleep 602");
        }
    }

    @Test
    void slurmRunsAJobOnTheSitesNodes() throws Exception {
        try (WideArea area = new WideArea("--sites", "a", "--slurm", "a")) {
            assertThat(shell(area, "home", "ssh a srun --nodes=2 hostname").lines())
                    .containsExactlyInAnyOrder("a1", "a2");
            Workspace.await(
                    "only servers are left", () -> area.control("ps", "a").isEmpty());
        }
    }

    @Test
    void twoTestbedsAtOnceHaveSeparateGfarms() throws Exception {
        try (WideArea one = new WideArea("--sites", "a", "--gfarm", "a");
                WideArea other = new WideArea("--sites", "a", "--gfarm", "a")) {
            shell(one, "a1", "echo one | gfreg -h a1 - /file");
            shell(other, "a1", "echo other | gfreg -h a2 - /file");

            assertThat(shell(one, "home", "ssh a 'gfwhere /file; gfexport /file'"))
                    .isEqualTo("a1\none");
            assertThat(shell(other, "a2", "gfwhere /file; gfexport /file")).isEqualTo("a2\nother");
            assertThat(one.control("ps", "a")).isEmpty();
        }
    }

    @Test
    void farflowStartsAtHomeAndAcceptsTheSitesFile() throws Exception {
        here.workflow("one: {outputs: [out], run: touch out}");
        try (WideArea area = new WideArea("--sites", "far", "--nodes", "far=1")) {
            Workspace.Running plan = here.start(
                    area.atHome(),
                    Map.of(),
                    "plan",
                    "flow.yaml",
                    "--json",
                    "--sites",
                    area.sitesFile().toString());

            assertThat(plan.finish().succeeded().json().at("/nodes/one").asText())
                    .contains("far1");
        }
    }

    @Test
    void aProgramStartedAtHomeKeepsItsProcessIdAndEndsWithTheTestbed() throws Exception {
        Process program;
        try (WideArea area = new WideArea("--sites", "a")) {
            ProcessBuilder builder = new ProcessBuilder(area.atHome());
            builder.command()
                    .addAll(List.of("bash", "-c", "read -r id _ </proc/self/stat; echo $$ $id; exec sleep 600"));
            program = builder.start();
            assertThat(program.inputReader().readLine()).isEqualTo(program.pid() + " " + program.pid());
        }
        assertThat(program.waitFor()).isEqualTo(137);
    }

    @Test
    void returnsTheExitCodeAndRemovesItsFolder() throws Exception {
        Process testbed = testbed("echo $TESTBED; exit 7");
        Path folder = Path.of(testbed.inputReader().readLine());

        assertThat(testbed.waitFor()).isEqualTo(7);
        assertThat(folder).doesNotExist();
    }

    @Test
    void leavesNothingBehindWhenKilled() throws Exception {
        Process testbed = testbed("ssh a 'setsid --fork sleep 600 &>/dev/null'; echo $TESTBED; sleep 600");
        Path folder = Path.of(testbed.inputReader().readLine());
        List<ProcessHandle> processes = testbed.descendants().toList();
        assertThat(processes)
                .anyMatch(process -> process.info().command().orElse("").endsWith("sshd"));

        testbed.destroyForcibly();

        Workspace.await(
                "all have ended", () -> processes.stream().allMatch(process -> Workspace.isGone("" + process.pid())));
        assertThat(folder).doesNotExist();
    }

    private static Process testbed(String script) throws IOException {
        return new ProcessBuilder(WideArea.SCRIPT.toString(), "--sites", "a", "--", "bash", "-c", script).start();
    }

    private static String shell(WideArea area, String host, String script) throws IOException {
        return area.control("on", host, "bash", "-ec", script).strip();
    }

    private static Duration timeAtHome(WideArea area, String script) throws IOException {
        long start = System.nanoTime();
        shell(area, "home", script);
        return Duration.ofNanos(System.nanoTime() - start);
    }

    private static void assertReaches(WideArea area, String from, String to) throws IOException {
        shell(area, from, "</dev/tcp/" + to + "/22");
    }

    /** Gives up after a second, so on a busy machine only a yes can be relied on. */
    private static boolean connects(WideArea area, String from, String to) throws IOException {
        return shell(area, from, "timeout 1 bash -c '</dev/tcp/" + to + "/22' 2>/dev/null && echo yes || echo no")
                .equals("yes");
    }
}
