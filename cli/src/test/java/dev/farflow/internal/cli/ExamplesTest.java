package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExamplesTest extends WorkspaceTest {
    @BeforeEach
    void copyExamples() throws IOException {
        Trees.copy(Workspace.CHECKOUT.resolve("workflows/examples"), here.path("examples"));
        for (String left : List.of("words/.farflow", "words/top.txt", "pi/.farflow", "pi/pi.txt")) {
            Trees.delete(here.path("examples/" + left));
        }
    }

    @Test
    void wordsRanksTheCommonestWords() throws Exception {
        here.farflow("run", "examples/words/workflow.yaml", "--param", "top=2").succeeded();

        assertThat(here.read("examples/words/top.txt")).isEqualTo("10 the\n4 file\n");
    }

    @Test
    void piSendsOnlyItsTalliesAcrossThreeSites() throws Exception {
        var result = here.farflow(
                "run",
                "examples/pi/workflow.yaml",
                "--sites",
                "examples/three-sites.yaml",
                "--strategy",
                "strip-metis",
                "--json");

        assertThat(result.succeeded().json().get("crossSiteBytes").asLong()).isBetween(1L, 1000L);
        assertThat(Double.parseDouble(here.read("examples/pi/pi.txt"))).isBetween(3.0, 3.3);
    }
}
