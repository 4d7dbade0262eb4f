package dev.farflow.internal.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.farflow.internal.site.JobTemplate;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.workflow.Demand;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The manifests of one run's objects at a Kubernetes site. All carry the run's label, and the gateway's Job owns the rest. */
record PodSpecs(String run) {
    static final String CONTAINER = "farflow";
    static final String RUN_LABEL = "farflow.dev/run";
    static final String NODE_LABEL = "farflow.dev/node";
    static final String GATEWAY_LABEL = "farflow.dev/gateway";
    static final String TOKEN_ANNOTATION = "farflow.dev/token";
    static final String EPOCH_ANNOTATION = "farflow.dev/epoch";
    /** Where a worker has its Secret. */
    static final String KEYS = "/farflow-keys";

    /** An empty volume, so that any user of any image can write to it. */
    private static final String HOME = "/farflow";
    /** Until it runs, nothing else would remove the gateway's Job of a coordinator that has died. */
    static final int GATEWAY_START_SECONDS = 900;

    /** Long enough for the coordinator to read why a worker has ended. */
    private static final int WORKER_KEPT_SECONDS = 600;

    private static final int GATEWAY_KEPT_SECONDS = 10;

    /** An autoscaler would otherwise evict a busy Pod to empty its node. */
    private static final Map<String, String> NOT_TO_BE_MOVED =
            Map.of("karpenter.sh/do-not-disrupt", "true", "cluster-autoscaler.kubernetes.io/safe-to-evict", "false");

    String gateways() {
        return RUN_LABEL + "=" + run + ",!" + NODE_LABEL;
    }

    static String workersOf(KubeObject gateway) {
        return GATEWAY_LABEL + "=" + gateway.name();
    }

    Map<String, Object> gateway(JobTemplate.Pod template, Map<String, String> annotations) {
        Map<String, Object> resources = Map.of(
                "requests", Map.of("cpu", "100m", "memory", "512Mi"), "limits", Map.of("cpu", 1, "memory", "1536Mi"));
        Map<String, String> labels = labels(Map.of());
        return job(
                Map.of("generateName", "farflow-" + run + "-", "labels", labels, "annotations", annotations),
                Map.of("ttlSecondsAfterFinished", GATEWAY_KEPT_SECONDS, "activeDeadlineSeconds", GATEWAY_START_SECONDS),
                labels,
                merge(pod(template, List.of(RemoteScript.resource("gateway-pod.sh")), resources), template.spec()));
    }

    Map<String, Object> secret(KubeObject gateway, Map<String, byte[]> files) {
        return Map.of(
                "apiVersion",
                "v1",
                "kind",
                "Secret",
                "immutable",
                true,
                "metadata",
                owned(gateway, "keys", labels(Map.of())),
                "data",
                Maps.transformValues(files, Base64.getEncoder()::encodeToString));
    }

    /** The arguments are those of {@code worker-pod.sh}. */
    Map<String, Object> worker(KubeObject gateway, String secret, Shape shape, int ordinal, List<String> arguments) {
        JobTemplate.Pod template = (JobTemplate.Pod) requireNonNull(shape.job());
        Map<String, Object> limits = new TreeMap<>(Map.of("cpu", shape.size().cores()));
        if (shape.hasMemory()) {
            limits.put("memory", shape.memoryMebibytes() + "Mi");
        }
        // A name with a slash is one of Kubernetes' own extended resources, such as amd.com/gpu.
        shape.size().resources().forEach((name, amount) -> {
            if (amount > 0 && (name.equals(Demand.GPU) || name.contains("/"))) {
                limits.put(name.equals(Demand.GPU) ? "nvidia.com/gpu" : name, amount);
            }
        });
        Map<String, Object> resources = Map.of("requests", limits, "limits", limits);
        List<String> words = Stream.concat(
                        Stream.of(RemoteScript.resource("worker-pod.sh"), "farflow"), arguments.stream())
                .toList();
        Map<String, Object> spec = merge(
                pod(template, words, resources),
                Map.of(
                        "volumes", List.of(Map.of("name", "farflow-keys", "secret", Map.of("secretName", secret))),
                        "containers",
                                List.of(Map.of(
                                        "volumeMounts",
                                        List.of(Map.of(
                                                "name", "farflow-keys", "mountPath", KEYS, "readOnly", true))))));
        if (Double.isFinite(shape.timeLimitSeconds())) {
            // The Job's own deadline would count the time that the Pod is pending.
            spec.put("activeDeadlineSeconds", (long) Math.ceil(shape.timeLimitSeconds()));
        }
        Map<String, String> labels = labels(Map.of(NODE_LABEL, String.valueOf(ordinal), GATEWAY_LABEL, gateway.name()));
        return job(
                owned(gateway, String.valueOf(ordinal), labels),
                Map.of("ttlSecondsAfterFinished", WORKER_KEPT_SECONDS),
                labels,
                merge(spec, template.spec()));
    }

    private Map<String, String> labels(Map<String, String> own) {
        return ImmutableMap.<String, String>builder()
                .put("app.kubernetes.io/managed-by", "farflow")
                .put(RUN_LABEL, run)
                .putAll(own)
                .buildOrThrow();
    }

    private static Map<String, Object> owned(KubeObject gateway, String part, Map<String, String> labels) {
        return Map.of(
                "generateName",
                gateway.name() + "-" + part + "-",
                "labels",
                labels,
                "ownerReferences",
                List.of(Map.of(
                        "apiVersion",
                        "batch/v1",
                        "kind",
                        "Job",
                        "name",
                        gateway.name(),
                        "uid",
                        gateway.text("metadata", "uid"))));
    }

    /** Farflow replaces a Pod itself, so Kubernetes is not to. */
    private static Map<String, Object> job(
            Map<String, Object> metadata,
            Map<String, Object> spec,
            Map<String, String> labels,
            Map<String, Object> pod) {
        return Map.of(
                "apiVersion",
                "batch/v1",
                "kind",
                "Job",
                "metadata",
                metadata,
                "spec",
                merge(
                        spec,
                        Map.of(
                                "backoffLimit",
                                0,
                                "template",
                                Map.of(
                                        "metadata",
                                        Map.of("labels", labels, "annotations", NOT_TO_BE_MOVED),
                                        "spec",
                                        pod))));
    }

    private static Map<String, Object> pod(
            JobTemplate.Pod template, List<String> script, Map<String, Object> resources) {
        List<Object> volumes = new ArrayList<>(List.of(Map.of("name", "farflow-home", "emptyDir", Map.of())));
        List<Object> mounts = new ArrayList<>(List.of(Map.of("name", "farflow-home", "mountPath", HOME)));
        template.volumes().forEach((claim, path) -> {
            String name = "claim-" + volumes.size();
            volumes.add(Map.of("name", name, "persistentVolumeClaim", Map.of("claimName", claim)));
            mounts.add(Map.of("name", name, "mountPath", path));
        });
        // Kubernetes would replace $(NAME) and $$ in a command.
        List<String> command = Stream.concat(
                        Stream.of("bash", "-c"), script.stream().map(word -> word.replace("$", "$$")))
                .toList();
        return Map.of(
                "restartPolicy",
                "Never",
                "automountServiceAccountToken",
                false,
                "enableServiceLinks",
                false,
                "terminationGracePeriodSeconds",
                10,
                "volumes",
                volumes,
                "containers",
                List.of(Map.of(
                        "name", CONTAINER,
                        "image", template.image(),
                        "command", command,
                        "workingDir", HOME,
                        "env", List.of(Map.of("name", "HOME", "value", HOME)),
                        "resources", resources,
                        "volumeMounts", mounts,
                        "terminationMessagePolicy", "FallbackToLogsOnError")));
    }

    /** Mappings are merged and lists are joined, but the first of the further containers adds to Farflow's own. */
    static Map<String, Object> merge(Map<?, ?> base, Map<?, ?> further) {
        Map<String, Object> merged = new TreeMap<>();
        base.forEach((key, value) -> merged.put(key.toString(), value));
        further.forEach((key, value) -> merged.merge(key.toString(), value, (old, added) -> {
            if (old instanceof Map<?, ?> one && added instanceof Map<?, ?> other) {
                return merge(one, other);
            } else if (!(old instanceof List<?> one && added instanceof List<?> other)) {
                return added;
            } else if (key.equals("containers")
                    && !other.isEmpty()
                    && one.get(0) instanceof Map<?, ?> own
                    && other.get(0) instanceof Map<?, ?> more) {
                return Stream.concat(
                                Stream.of(merge(merge(own, more), Map.of("name", CONTAINER))),
                                other.stream().skip(1))
                        .toList();
            } else {
                return Stream.concat(one.stream(), other.stream()).toList();
            }
        }));
        return merged;
    }
}
