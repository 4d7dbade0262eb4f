package dev.farflow.internal.provider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.site.SitesFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SlurmTest {
    @TempDir
    Path folder;

    private SlurmOptions options(String shape) throws IOException {
        return new SlurmOptions(
                SitesFile.read(Files.writeString(folder.resolve("sites.yaml"), "sites: {a: {slurm: {" + shape + "}}}"))
                        .site(0)
                        .shapes()
                        .get(0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            slots: 8, memory: 2GiB, time: 90s, resources: {gpu: 2} | --cpus-per-task=8 --time=2 --mem=2048M --gres=gpu:2
            memory: 2GiB, args: [--mem-per-cpu=1G]                 | --cpus-per-task=1 --mem-per-cpu=1G
            resources: {gpu: 2}, args: ["--gres=gpu:a100:2"]       | --cpus-per-task=1 --gres=gpu:a100:2
            resources: {gpu: 1}, args: ["--gres=tmp:9G"]           | --cpus-per-task=1 --gres=tmp:9G --gres=tmp:9G,gpu:1
            """)
    void aShapeIsRequestedButWhatTheUserAsksForIsLeftToThem(String shape, String words) throws IOException {
        assertThat(options(shape).sbatch().replace("'", "")).isEqualTo("--nodes=1 --ntasks=1 --no-requeue " + words);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--clusters=far", "--clusters, far", "-Mfar", "-M, far", "--cluster=far"})
    void jobsAreLookedForOnTheClusterThatTheyWereSentTo(String args) throws IOException {
        assertThat(options("args: [" + args + "]").cluster().replace("'", "")).isEqualTo("--clusters=far");
    }

    @ParameterizedTest
    @CsvSource({
        "AssocMaxSubmitJobLimit, true",
        "Socket timed out on send/recv operation, true",
        "Unable to contact slurm controller (connect failure), true",
        "Invalid account or account/partition combination specified, false",
        "Requested node configuration is not available, false"
    })
    void onlySomeErrorsOfSbatchPass(String error, boolean passes) {
        assertThat(SlurmReplies.isPassing(error)).isEqualTo(passes);
    }

    @ParameterizedTest
    @CsvSource({
        "PENDING, Priority, PENDING",
        "PENDING, InvalidAccount, PENDING",
        "PENDING, QOSMaxCpuPerUserLimit, PENDING",
        "PENDING, QOSMaxWallDurationPerJobLimit, IMPOSSIBLE",
        "SUSPENDED, None, RUNNING",
        "PREEMPTED, None, ENDED"
    })
    void aJobIsOverOnlyIfItHasEndedOrCanNeverStart(String state, String reason, NodeProvider.Job.State meant) {
        assertThat(SlurmReplies.state(state, reason, true)).isEqualTo(meant);
    }
}
