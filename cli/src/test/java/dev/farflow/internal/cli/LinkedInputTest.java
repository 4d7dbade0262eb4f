package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LinkedInputTest extends WorkspaceTest {
    @Test
    void gzipsRefusalOfAnInputIsExplainedAndTheAdviceWorks() throws Exception {
        String flow = "tasks: {pack: {inputs: [text], outputs: [text.gz], run: gzip text}}";
        here.write("text", "words");
        here.write("flow.yaml", flow);

        assertThat(here.farflow("run", "flow.yaml").err()).contains("Inputs are hard links", "-f");

        here.write("flow.yaml", flow.replace("gzip", "gzip -f"));
        here.farflow("run", "flow.yaml").succeeded();
        assertThat(here.path("text.gz")).isNotEmptyFile();
    }
}
