package dev.farflow.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.SitesFile;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordJsonTest {
    @TempDir
    Path folder;

    private <T> T throughAFile(T value, Class<T> type) throws IOException {
        RecordJson.write(folder.resolve("value.json.gz"), value);
        return RecordJson.read(folder.resolve("value.json.gz"), type).orElseThrow();
    }

    @Test
    void everyKindOfSiteComesBackTheSame() throws IOException {
        Platform platform = SitesFile.read(Files.writeString(folder.resolve("sites.yaml"), """
                sites:
                  here: {slots: 2}
                  hosts: {ssh: a, nodes: [a1, a2], slots: 4, data: study, confine: ["raw/*"], release: [stats/]}
                  slurm: {ssh: b, slots: 8, slurm: {nodes: 3, time: 1h, args: [--qos=x]}}
                  other: {ssh: c, slots: 1, launch: {submit: 'qsub "$agent"', nodes: 2}}
                  pods: {slots: 1, kubernetes: {image: debian, nodes: 2, pod: {priority: 5, hostIPC: false}}}
                network: {bandwidth: 1Gbit/s, links: [{between: [hosts, slurm], latency: 7ms}]}
                publish: [{files: [stats/], to: "hosts:public"}, {files: [maps/], to: "s3://bucket/maps"}]
                """));

        Platform back = throughAFile(platform, Platform.class);

        assertThat(back)
                .usingRecursiveComparison()
                .ignoringFieldsMatchingRegexes(".*spec")
                .isEqualTo(platform);
        // Agents are taken over only if this is unchanged.
        assertThat(back.toString()).isEqualTo(platform.toString());
        assertThat(back.site(1).confinement().confines("raw/1")).isTrue();
    }

    @Test
    void aWorkflowComesBackWithTheSameNumbers() throws IOException {
        Files.writeString(folder.resolve("in \"é\""), "text");
        Workflow workflow = WorkflowFile.read(Files.writeString(folder.resolve("flow.yaml"), """
                results: [b]
                tasks:
                  first: {inputs: ['in "é"'], outputs: [a], run: cp "$input" a, timeout: 90s, estimate: {time: 2s}}
                  second: {inputs: [a], outputs: [b, c], run: cp a b; cp a c, memory: 1GB, env: {X: "1"}}
                """), ReadOptions.DEFAULT)
                .withTargets(List.of("b"));

        Workflow back =
                throughAFile(workflow.definition(), Workflow.Definition.class).build();

        assertThat(back.definition()).isEqualTo(workflow.definition());
        assertThat(back.results()).isEqualTo(workflow.results());
        assertThat(back.reads(1)).isEqualTo(workflow.reads(1));
    }

    @Test
    void aFileIsPrivateAndADamagedOneIsNamed() throws IOException {
        Path file = folder.resolve("place.json");
        RecordJson.write(file, new Location("f", 1));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");

        Files.writeString(file, "{\"file\": ");

        assertThatThrownBy(() -> RecordJson.read(file, Location.class)).hasMessageContaining(file + " is damaged");
    }
}
