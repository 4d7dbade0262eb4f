package dev.farflow.internal.manifest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.format.Observations;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GraphCacheTest {
    @Test
    void anAffectedTaskComesBackAsItWasReadAndNoSecretIsWritten(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("in"), "text");
        Files.writeString(folder.resolve("helper"), "");
        Path file = Files.writeString(folder.resolve("flow.yaml"), """
                params: {token: none, plain: größe}
                tasks:
                  before: {outputs: mid, run: echo > mid}
                  apart: {foreach: {n: [1, 2, 3]}, outputs: apart$n, run: echo > $output}
                  rich:
                    foreach: {letter: [a, b]}
                    inputs: [in, mid]
                    files: helper
                    outputs: [out$letter, more$letter/]
                    after: before
                    kind: heavy
                    env: {MODE: fast}
                    cores: 2
                    memory: 5GB
                    resources: {licence: 1}
                    site: a
                    retries: 3
                    timeout: 90s
                    repeatable: true
                    estimate: {time: 1.5s, size: [1kB, 2kB]}
                    run: echo "$token $PASSWORD LONG"
                """.replace("LONG", "x".repeat(100_000)));
        Map<String, String> params = Map.of("token", "first secret");
        Map<String, String> environment = Map.of("PASSWORD", "second secret");
        Workflow whole = WorkflowFile.read(
                file,
                new ReadOptions(params, List.of(), Map.of(), Set.of(), false)
                        .observedBy(new Observations(environment)));
        StateFolder state = new StateFolder(folder);
        GraphCache cache = new GraphCache(state, params, environment);
        Manifest manifest = new Manifest(
                new Dependencies(Map.of(), List.of(), List.of(), List.of(), ""),
                new Manifest.Summary("flow", "auto", List.of(), whole.resultPaths(), List.of(), List.of(), List.of()),
                cache.write(whole, 1));

        AffectedPart part = cache.affectedBy(Set.of(folder.resolve("in").toString()), manifest, folder)
                .orElseThrow();

        assertThat(part.numbers()).containsExactly(0, 4, 5);
        assertThat(AffectedPart.isStandIn(part.workflow().task(0))).isTrue();
        assertThat(part.workflow().task(1)).isEqualTo(whole.task(4));
        assertThat(part.workflow().task(2)).isEqualTo(whole.task(5));
        assertThat(part.workflow().task(2).command().inherited()).isEqualTo(environment);
        assertThat(part.workflow().resultPaths()).containsExactly("outa", "morea/", "outb", "moreb/");
        assertThat(Files.readString(state.graphCache(), ISO_8859_1)).doesNotContain("secret");
    }
}
