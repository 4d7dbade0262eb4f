package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The control plane is real, and the user has only the documented Role. The kubelet is the testbed's stand-in. */
class KubernetesTest extends TestbedTest {
    @BeforeEach
    void startKubernetes() throws Exception {
        assumeTrue(Workspace.hasProgram("kube-apiserver"));
        build("--sites", "k", "--kubernetes", "k");
    }

    private String get(String kinds, String... options) throws IOException {
        return area.control(ObjectArrays.concat(
                new String[] {"on", "k", "kubectl", "--namespace=farflow", "get", kinds, "--ignore-not-found"},
                options,
                String.class));
    }

    private void awaitAnEmptyNamespace() throws Exception {
        Workspace.await(
                "all objects are gone",
                () -> get("jobs,pods,secrets", "--output=name").isBlank());
    }

    private String awaitWorker(String otherThan) throws Exception {
        Path log = area.folder().resolve("sites/k/claims/farflow/marks/started");
        Workspace.await(
                "the task starts",
                () -> Files.exists(log) && Files.readString(log).lines().anyMatch(pod -> !otherThan.contains(pod)));
        return Iterables.getLast(Files.readAllLines(log));
    }

    private Workspace.Running startATaskThatWaits() throws Exception {
        Path claim = here.write("claim.yaml", """
                {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: marks},
                 spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Mi}}}}
                """);
        area.control("on", "k", "kubectl", "--namespace=farflow", "create", "--filename=" + claim);
        here.workflow("""
                t:
                  outputs: [x]
                  resources: {gpu: 1}
                  run: echo $HOSTNAME >>/marks/started; until [[ -e /marks/go ]]; do sleep 0.1; done; command -v java >x || echo none >x
                """);
        return startRun();
    }

    @Test
    void podsOfAnImageWithoutJavaAreRequestedReplacedAndRemoved() throws Exception {
        sites("""
                k:
                  setup: QUICK
                  kubernetes: {context: k, image: "debian:12", slots: 1, memory: 1GiB, resources: {gpu: 1}, volumes: {marks: /marks}}
                """);
        Workspace.Running run = startATaskThatWaits();
        String first = awaitWorker("");
        assertThat(get("pod/" + first, "--output=jsonpath={.spec.containers[0].resources.requests}"))
                .isEqualTo("{\"cpu\":\"1\",\"memory\":\"1Gi\",\"nvidia.com/gpu\":\"1\"}");
        assertThat(get(
                                "jobs,secrets",
                                "--output=custom-columns=:kind,:metadata.ownerReferences[0].kind",
                                "--no-headers")
                        .replaceAll(" +", " ")
                        .lines())
                .containsExactlyInAnyOrder("Job <none>", "Job Job", "Secret Job");

        area.control("pod", "k", first, "oom");
        String second = awaitWorker(first);
        area.control("pod", "k", second, "evict");
        awaitWorker(first + second);
        Files.createFile(area.folder().resolve("sites/k/claims/farflow/marks/go"));

        assertThat(run.finish().succeeded().err())
                .contains(first + " ran out of memory (OOMKilled)", second + " was ended (Evicted");
        assertThat(here.read("x")).isEqualTo("none\n");
        awaitAnEmptyNamespace();
    }

    @Test
    void aDeadCoordinatorLeavesNothingAfterItsLease() throws Exception {
        sites(
                "k: {setup: QUICK, kubernetes: {context: k, image: with-java, slots: 1, resources: {gpu: 1}, volumes: {marks: /marks}}}");
        lease("5s");
        Workspace.Running run = startATaskThatWaits();
        awaitWorker("");

        run.process().destroyForcibly();

        awaitAnEmptyNamespace();
    }

    @Test
    void aPodThatTheNamespaceForbidsEndsTheWaitWithItsReason() throws Exception {
        Path limits = here.write(
                "limits.yaml",
                "{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, max: {memory: 2Gi}}]}}");
        area.control("on", "k", "kubectl", "--namespace=farflow", "create", "--filename=" + limits);
        sites("k: {setup: QUICK, kubernetes: {context: k, image: with-java, memory: 3GiB}}");
        here.workflow("t: {outputs: [x], run: touch x}");

        assertThat(startRun().finish().err())
                .contains("task t cannot run", "maximum memory usage per Container is 2Gi");
    }

    @Test
    void resultsThatWouldVanishAreRefusedAndAnImageThatCannotBePulledIsNamed() throws Exception {
        sites("k: {kubernetes: {context: k, image: 'missing:1'}}");
        here.workflow("t: {outputs: [x], run: touch x}");
        amendSites("sites:", "results: stay\nsites:");
        assertThat(startRun().finish().err())
                .contains("the result x may stay at site k, whose Pods and files end with the run");
        amendSites("results: stay", "");

        Workspace.Result result = startRun().finish();

        assertThat(result.exit()).isNotZero();
        assertThat(result.err()).contains("missing:1").containsPattern("ErrImagePull|ImagePullBackOff");
        awaitAnEmptyNamespace();
    }
}
