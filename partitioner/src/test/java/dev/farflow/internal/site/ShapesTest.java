package dev.farflow.internal.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Demand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShapesTest {
    @TempDir
    Path folder;

    private Site read(String site) throws IOException {
        return SitesFile.read(Files.writeString(folder.resolve("sites.yaml"), "sites: {a: {" + site + "}}"))
                .site(0);
    }

    @Test
    void aShapeTakesFromItsSiteWhatItLeavesOut() throws IOException {
        Site site = read("slots: 8, memory: 1GB, slurm: [{nodes: 2}, {slots: 4, resources: {gpu: 1}}]");

        assertThat(site.shapes())
                .extracting(Shape::size)
                .containsExactly(
                        new Demand(8, 1_000_000_000, Map.of()), new Demand(4, 1_000_000_000, Map.of("gpu", 1L)));
        assertThat(site.allNodes()).extracting(Node::name).containsExactly("a-1", "a-2", "a-3", "a-login");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            slurm: {gpus: 2}                                 | resources: {gpu: N}, not with gpus
            slurm: {resources: {gpus: 2}}                    | resources: {gpu: N}, not with gpus
            slurm: {args: --exclusive --nice=5}              | write a list
            slurm: {args: [--array=1-4]}                     | args cannot have --array
            slurm: []                                        | must list 1 to 64 shapes
            launch: {submit: qsub -l h_rt=$seconds $agent}   | give the jobs a time
            launch: {submit: qsub $agent, cancel: qdel $jid} | cancel must name its job as $job
            kubernetes: {nodes: 2}                           | image
            kubernetes: {image: x, volumes: {claim: data}}   | the absolute path
            """)
    void aMistakeIsNamed(String site, String cause) {
        assertThatThrownBy(() -> read(site))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }
}
