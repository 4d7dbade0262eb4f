package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RemoteRoutesTest extends TestbedTest {
    private static final int BYTES = 20_000_000;

    /** The first task waits for the test, which can then count bytes without the copying of the program. */
    private Workspace.Running startSendingFromAToB() throws Exception {
        here.workflow("""
                make:
                  site: a
                  outputs: [big, sum]
                  run: |
                    echo >"$here/started"; until [[ -e $here/go ]]; do sleep 0.05; done
                    head -c %d /dev/urandom >big; sha1sum big >sum; echo made on $HOSTNAME
                check: {site: b, inputs: [big, sum], outputs: [verdict], run: sha1sum -c sum >verdict}
                """.formatted(BYTES));
        Workspace.Running run = startRun();
        here.awaitLine("started");
        area.control("reset");
        here.write("go", "");
        return run;
    }

    private JsonNode finish(Workspace.Running run, String route) throws Exception {
        JsonNode report = run.finish().succeeded().json();
        assertThat(here.read("verdict")).isEqualTo("big: OK\n");
        assertThat(link(report, "a", "b").get("bytes").asLong()).isBetween((long) BYTES, BYTES + 100L);
        assertThat(link(report, "a", "b").get("routes").fieldNames())
                .toIterable()
                .contains(route);
        return report;
    }

    @Test
    void aFileGoesStraightFromSiteToSiteAndNothingIsLeftButAPrivateStore() throws Exception {
        build("--sites", "a,b");
        assertTheKernelAgrees(finish(startSendingFromAToB(), "direct"));

        assertThat(here.farflow("logs", "make").out()).isEqualTo("made on a\n");
        awaitNoProcessAt("a");
        assertThat(here.path(".farflow/keys")).doesNotExist();
        assertThat(area.folder().resolve("sites/a/home/.cache/farflow/runs")).isEmptyDirectory();
        try (Stream<Path> owners = Files.list(area.scratchOf("a"))) {
            assertThat(owners).singleElement().matches(store -> modeOf(store).equals("rwx------"));
        }
        assertThat(start("clean", "--all", "--sites", "sites.yaml", "--json")
                        .finish()
                        .succeeded()
                        .json()
                        .get("freedBytes")
                        .asLong())
                .isGreaterThan(2L * BYTES);
    }

    private static String modeOf(Path path) {
        try {
            return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void nodesThatReachOnlyTheirLoginHostAreServedThroughIt() throws Exception {
        build("--sites", "a,b", "--nodes", "b=1");
        assertTheKernelAgrees(finish(startSendingFromAToB(), "login-hosts"));
    }

    @Test
    void sitesThatCannotReachEachOtherAreRelayedAndBothHopsCount() throws Exception {
        build("--sites", "a,b");
        area.control("block-sites");
        JsonNode report = finish(startSendingFromAToB(), "coordinator");

        assertTheKernelAgrees(report);
        assertThat(report.get("wireBytes").asLong()).isBetween(2L * BYTES, 2L * BYTES + 1000);
    }

    @Test
    void aCutLinkIsReconnectedAndItsTransferResumes() throws Exception {
        build("--sites", "a,b", "--rate", "50mbit");
        area.control("block-sites");
        Workspace.Running run = startSendingFromAToB();
        WideArea.Direction toB = new WideArea.Direction("home", "b");
        Workspace.await("half has arrived", () -> area.counters().get(toB) > BYTES / 2);
        area.control("cut", "b");
        // Long enough for SSH to give the connection up.
        Thread.sleep(12_000);
        area.control("mend", "b");

        assertThat(finish(run, "coordinator").at("/tasks/ran").asInt()).isEqualTo(2);
        assertThat(area.counters().get(toB)).isLessThan((long) (1.4 * BYTES));
    }

    @Test
    void inputsMayExistOnlyAtASiteAndItsCopiesOfOthersAreUsedOnlyIfTheyAreTheSame() throws Exception {
        build("--sites", "a");
        Path data = Files.createDirectories(area.scratchOf("a").resolve("data/in"));
        Files.writeString(data.resolve("only there"), "1\n");
        Files.writeString(data.resolve("same"), "2".repeat(1000) + "\n");
        Files.writeString(data.resolve("stale"), "X\n");
        here.write("in/same", "2".repeat(1000) + "\n");
        here.write("in/stale", "3\n");
        amendSites("slots: 1", "data: " + area.folder().resolve("scratch/data"));
        here.workflow("join: {inputs: [in/*], outputs: [all], run: 'cut -c1 \"${inputs[@]}\" >all'}");

        assertThat(link(run(), "home", "a").get("bytes").asLong()).isEqualTo(2);
        assertThat(here.read("all")).isEqualTo("1\n2\n3\n");
    }
}
