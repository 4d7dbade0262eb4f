package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs one workflow that has most of CWL's features under Farflow and under the reference runner. */
class CwltoolTest extends WorkspaceTest {
    private static final Path FIXTURE = Workspace.CHECKOUT.resolve("cli/src/test/fixtures/cwl");
    private static final List<String> FILE_FIELDS =
            List.of("class", "basename", "size", "checksum", "format", "secondaryFiles", "listing");

    @Test
    void theOutputsAreThoseOfCwltoolAtOneSiteAndAtTwo() throws Exception {
        assumeTrue(
                Workspace.hasProgram("cwltool") && Workspace.hasProgram("node"), "scripts/setup --tests installs both");
        String process = FIXTURE.resolve("all.cwl").toString();
        String job = FIXTURE.resolve("job.yml").toString();
        Process cwltool = new ProcessBuilder(
                        "cwltool",
                        "--quiet",
                        "--disable-js-validation",
                        "--no-container",
                        "--outdir",
                        "theirs",
                        process,
                        job)
                .directory(here.folder.toFile())
                .redirectOutput(here.path("theirs.json").toFile())
                .redirectError(here.path("theirs.log").toFile())
                .start();
        here.sites(TWO_SITES);
        JsonNode atOne =
                here.farflow("cwl", "--outdir", "one", process, job).succeeded().json();
        JsonNode atTwo = here.farflow(
                        "cwl", "--outdir=two", "--state=state", "--sites=sites.yaml", "--strategy=random", process, job)
                .succeeded()
                .json();

        assertThat(cwltool.waitFor()).as(here.read("theirs.log")).isZero();
        JsonNode expected = comparable(new ObjectMapper().readTree(here.read("theirs.json")));
        assertThat(expected.get("shouted")).hasSize(2);
        assertThat(comparable(atOne)).isEqualTo(expected);
        assertThat(comparable(atTwo)).isEqualTo(expected);
    }

    /** Leaves out where files lie, and the order of a listing. */
    private static JsonNode comparable(JsonNode value) {
        if (value instanceof ObjectNode entry && entry.has("class")) {
            entry.retain(FILE_FIELDS);
            if (entry.has("listing")) {
                List<JsonNode> sorted = entry.get("listing")
                        .valueStream()
                        .sorted(Comparator.comparing(
                                child -> child.get("basename").asText()))
                        .toList();
                entry.putArray("listing").addAll(sorted);
            }
        }
        value.forEach(CwltoolTest::comparable);
        return value;
    }
}
