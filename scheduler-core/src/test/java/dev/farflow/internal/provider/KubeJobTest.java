package dev.farflow.internal.provider;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubeJobTest {
    private static KubeObject object(String json) {
        return new KubeObject(JsonParser.parseString(json));
    }

    /** The first three are cut from what a kubelet 1.34 reported. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            phase: Running | terminated: {reason: OOMKilled, exitCode: 137} | OUT_OF_MEMORY | ran out of memory (OOMKilled)
            phase: Failed, reason: DeadlineExceeded | terminated: {reason: Error, exitCode: 137} | ENDED | was ended (DeadlineExceeded)
            phase: Pending | waiting: {reason: ImagePullBackOff} | ENDED | cannot start with the image tool (ImagePullBackOff)
            conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}] | x: 0 | PENDING | is Pending: Unschedulable
            conditions: [{type: DisruptionTarget, status: "True", reason: PreemptionByScheduler}] | running: {} | ENDED | was evicted (PreemptionByScheduler)
            phase: Pending | waiting: {reason: ErrImagePull, message: "pull QPS exceeded"} | PENDING | is Pending: ErrImagePull: pull QPS exceeded
            phase: Running | running: {} | RUNNING | is running
            """)
    void aPodsStatusIsToldByName(String status, String container, NodeProvider.Job.State state, String detail) {
        KubeJob job = KubeJob.of(
                object("{}"),
                object(
                        "{metadata: {name: p}, status: {%s, containerStatuses: [{name: farflow, image: tool, state: {%s}}]}}"
                                .formatted(status, container)));

        assertThat(job.state()).isEqualTo(state);
        assertThat(job.detail()).isEqualTo("its Pod p " + detail);
    }
}
