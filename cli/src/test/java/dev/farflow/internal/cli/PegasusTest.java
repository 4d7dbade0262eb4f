package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PegasusTest {
    private static final Path SAMPLES = Workspace.CHECKOUT.resolveSibling("shared/formats");

    @TempDir
    Path folder;

    @Test
    void publishedWorkflowsPlanWithAllTheirTasks() throws IOException {
        assumeTrue(Files.isDirectory(SAMPLES), "there are no published Pegasus workflows in " + SAMPLES);
        List<String> rows = Files.readAllLines(SAMPLES.resolve("SOURCES.tsv"));
        assertThat(rows).hasSizeGreaterThan(1);
        for (String row : rows.subList(1, rows.size())) {
            String[] cells = row.split("\t", -1);
            Workspace.Result plan = new Workspace(folder)
                    .farflow("plan", SAMPLES.resolve(cells[0]).toString(), "--json");
            if (cells[5].contains("pegasusWorkflow")) {
                assertThat(plan.err()).contains("'diamond_subworkflow' is a sub-workflow");
            } else {
                assertThat(plan.succeeded().json().path("placement").size())
                        .as(cells[0])
                        .isEqualTo(Integer.parseInt(cells[4]));
            }
        }
    }

    @Test
    void aDaxIsReplayedAndConvertedButNotRun() throws IOException {
        Workspace here = new Workspace(folder);
        here.write("pair.dax", """
                <adag version="3.6">
                  <job id="a" name="echo" runtime="0.01"><argument>$HOME *</argument><stdout name="said"/></job>
                  <job id="b" name="cat" runtime="0.01"><stdin name="said"/><stdout name="heard"/></job>
                </adag>""");

        Workspace.Result refused = here.farflow("run", "pair.dax");
        assertThat(refused.exit()).isEqualTo(Main.BAD_INPUT);
        assertThat(refused.err()).contains("does not resolve Pegasus's catalogs");
        here.farflow("replay", "pair.dax").succeeded();
        here.farflow("convert", "pair.dax", "--to", "farflow", "-o", "flow.yaml")
                .succeeded();
        here.run().succeeded();
        assertThat(here.read("heard")).isEqualTo("$HOME *\n");
    }
}
