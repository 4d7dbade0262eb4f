package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.farflow.internal.placement.Planner;
import java.io.IOException;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanViewsTest extends WorkspaceTest {
    @BeforeEach
    void aFileMadeAtOneSiteAndReadByAFreeTask() throws IOException {
        here.sites("sites: {a: {slots: 1}, b: {slots: 1}}\nresults: stay\nnetwork: {bandwidth: 1MB/s, latency: 0ms}");
        here.workflow("""
                make: {site: b, outputs: [big], estimate: {time: 1s, size: 5MB}, run: 'true'}
                use: {inputs: [big], outputs: [small], estimate: {time: 1s, size: 1B}, run: 'true'}
                """);
    }

    private Workspace.Result farflow(String command, String... options) {
        String[] arguments = here.runArguments(options);
        arguments[0] = command;
        return here.farflow(arguments);
    }

    @Test
    void compareShowsWhatPlanPredictsForEachStrategy() throws IOException {
        JsonNode plans = farflow("compare", "--json").succeeded().json().get("plans");

        assertThat(plans.findValuesAsText("strategy")).isEqualTo(Planner.strategies());
        for (JsonNode row : plans) {
            JsonNode plan = farflow(
                            "plan", "--json", "--strategy", row.get("strategy").asText())
                    .json();
            assertThat(row.get("crossSiteBytes")).isEqualTo(plan.get("crossSiteBytes"));
            assertThat(row.get("makespanSeconds")).isEqualTo(plan.get("makespanSeconds"));
        }
        assertThat(farflow("compare").succeeded().out()).contains("Predicted").contains(Planner.strategies());
    }

    @Test
    void explainPricesTheMoveToEachOtherSite() throws IOException {
        JsonNode explanation =
                farflow("plan", "--explain", "use", "--json").succeeded().json().get("explanation");

        assertThat(explanation.get("moves"))
                .hasToString("[{\"site\":\"a\",\"extraBytes\":5000000,\"extraSeconds\":5.0}]");
        assertThat(farflow("plan", "--explain", "use").out())
                .contains("use runs at site b", "Every other site would move more", "+5.00 MB");
        assertThat(farflow("plan", "--explain", "make").out())
                .contains("It is pinned there.")
                .doesNotContain("moved");
    }

    @Test
    void explainSuggestsATaskThatExists() {
        Workspace.Result result = farflow("plan", "--explain", "mako");

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("did you mean 'make'?");
    }

    @Test
    void anUnusedSiteIsNamed() throws IOException {
        assertThat(farflow("plan").out()).contains("Left unused: a");
        assertThat(farflow("plan", "--json").json().get("unusedSites")).hasToString("[\"a\"]");
    }

    @Test
    void theGraphColoursBySiteMarksWhatCrossesAndKeepsNamesAsText() throws IOException {
        here.workflow("""
                make: {site: b, outputs: [big], estimate: {size: 5MB}, run: 'true'}
                use: {site: a, foreach: {x: ['"&lt;']}, inputs: [big], run: 'true'}
                """);

        String graph = farflow("plan", "--dot", "-").succeeded().out();
        farflow("plan", "--dot", "plan.dot").succeeded();

        assertThat(graph)
                .isEqualTo(here.read("plan.dot"))
                .startsWith("digraph")
                .contains("label=\"use[\\\"&amp;lt;]\\na\"")
                .containsPattern("t0 -> t1 .*red.*5.00 MB");
        assertThat(Pattern.compile("fillcolor=.*")
                        .matcher(graph)
                        .results()
                        .map(match -> match.group())
                        .distinct())
                .hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"flow.yaml", "./sites.yaml", "missing/plan.dot", ".", "-"})
    void theGraphGoesNowhereThatItWouldDoHarm(String destination) {
        assertThat(farflow("plan", "--json", "--dot", destination).exit()).isEqualTo(2);
        farflow("plan").succeeded();
    }
}
