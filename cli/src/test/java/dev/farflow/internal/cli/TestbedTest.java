package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;

/** Gives each test a wide area of its own, in which farflow runs at home. */
@Tag("servers")
abstract class TestbedTest extends WorkspaceTest {
    /** For each direction: logins, handshakes, orders, reports and heartbeats. */
    private static final long CONTROL_BYTES = 300_000;

    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    WideArea area;

    void build(String... options) throws IOException {
        area = new WideArea(options);
        here.sites(area.dedicatedSites()
                .replace("    scratch:", "    setup: export FARFLOW_JAVA_OPTS=" + QUICK_START + "\n    scratch:"));
    }

    @AfterEach
    void tearDown() throws IOException {
        if (area != null) {
            area.close();
        }
    }

    void amendSites(String from, String to) throws IOException {
        assertThat(here.read("sites.yaml")).contains(from);
        here.sites(here.read("sites.yaml").replace(from, to));
    }

    /** Replaces the testbed's sites with these, in each of which {@code QUICK} stands for a setup that starts Java quickly. */
    void sites(String sites) throws IOException {
        here.sites("sshConfig: " + area.folder().resolve("ssh_config") + "\nsites:\n"
                + sites.replace("QUICK", "export FARFLOW_JAVA_OPTS=" + QUICK_START)
                        .indent(2));
    }

    void lease(String time) throws IOException {
        amendSites("sshConfig:", "lease: " + time + "\nsshConfig:");
    }

    Workspace.Running start(String... arguments) throws IOException {
        return here.start(area.atHome(), Map.of("FARFLOW_JAVA_OPTS", QUICK_START), arguments);
    }

    Workspace.Running startRun(String... options) throws IOException {
        return start(ObjectArrays.concat(here.runArguments(options), "--json"));
    }

    JsonNode run(String... options) throws Exception {
        return startRun(options).finish().succeeded().json();
    }

    static JsonNode link(JsonNode report, String from, String to) {
        for (JsonNode link : report.get("links")) {
            if (link.get("from").asText().equals(from)
                    && link.get("to").asText().equals(to)) {
                return link;
            }
        }
        return MissingNode.getInstance();
    }

    /** Bytes that come back are TCP's acknowledgements. */
    void assertTheKernelAgrees(JsonNode report) throws IOException {
        area.counters().forEach((way, counted) -> {
            long reported = link(report, way.from(), way.to()).path("wireBytes").asLong();
            long back = link(report, way.to(), way.from()).path("wireBytes").asLong();
            assertThat(counted)
                    .as("%s", way)
                    .isBetween(reported, (long) (1.03 * reported) + back / 100 + CONTROL_BYTES);
        });
    }

    void awaitNoProcessAt(String site) throws Exception {
        Workspace.await(
                "nothing runs at " + site, () -> area.control("ps", site).isBlank());
    }
}
