package dev.farflow.internal.provider;

import dev.farflow.internal.ssh.LoginRefusedException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Kubernetes Job with its one Pod, and what their status means for a node.
 *
 * @param pod the Pod's name, or empty if the Job has none
 */
record KubeJob(KubeObject job, String pod, NodeProvider.Job.State state, String detail) {
    /** A kubelet keeps trying after these, but the image or the Pod's spec is at fault. */
    private static final Pattern CANNOT_START = Pattern.compile(
            "ErrImage\\w+|ImagePullBackOff|InvalidImageName|ImageInspectError|CreateContainer(Config)?Error");

    /** Such an error is the node's or the registry's, and passes. */
    private static final Pattern PASSING = Pattern.compile(
            "(?i)QPS exceeded|failed to sync|failed to reserve|toomanyrequests|timeout|timed out|deadline exceeded");

    /** A namespace's rules judge the Pod, so they refuse it only after its Job has been made. */
    private static final Pattern NEVER_ADMITTED =
            Pattern.compile("is invalid|must specify|violates PodSecurity|(minimum|maximum) \\w+ usage per");

    private static final int MOST_MESSAGE_CHARACTERS = 500;

    /** All that have the label, in one call. A second is made only if a Job has no Pod, or a Pod has no container yet. */
    static List<KubeJob> list(Kubectl kubectl, String selector) throws IOException {
        List<KubeObject> objects = kubectl.list("jobs,pods", "--selector=" + selector);
        Map<String, KubeObject> pods = new HashMap<>();
        objects.stream()
                .filter(object -> object.text("kind").equals("Pod"))
                .forEach(pod ->
                        pod.list("metadata", "ownerReferences").forEach(owner -> pods.put(owner.text("name"), pod)));
        List<KubeJob> jobs = objects.stream()
                .filter(object -> object.text("kind").equals("Job") && !object.isBeingDeleted())
                .map(job -> of(job, pods.get(job.name())))
                .toList();
        return jobs.stream().anyMatch(KubeJob::isUnexplained) ? withEvents(jobs, kubectl) : jobs;
    }

    private boolean isUnexplained() {
        return state == NodeProvider.Job.State.PENDING && (pod.isEmpty() || detail.endsWith("ContainerCreating"));
    }

    /** A quota's refusal and a volume that cannot be mounted show only in events. */
    private static List<KubeJob> withEvents(List<KubeJob> jobs, Kubectl kubectl) throws IOException {
        Map<String, String> warnings = new HashMap<>();
        try {
            kubectl.list("events", "--field-selector=type=Warning")
                    .forEach(event -> warnings.put(event.text("involvedObject", "name"), event.explanation()));
        } catch (LoginRefusedException e) {
            // The Role may leave events out, and the wait is then merely unexplained.
        }
        return jobs.stream()
                .map(job -> {
                    String warning =
                            job.isUnexplained() ? warnings.get(job.pod.isEmpty() ? job.job.name() : job.pod) : null;
                    return warning == null
                            ? job
                            : new KubeJob(
                                    job.job,
                                    job.pod,
                                    job.pod.isEmpty()
                                                    && NEVER_ADMITTED
                                                            .matcher(warning)
                                                            .find()
                                            ? NodeProvider.Job.State.IMPOSSIBLE
                                            : job.state,
                                    job.detail + ": " + warning);
                })
                .toList();
    }

    static KubeJob of(KubeObject job, @Nullable KubeObject pod) {
        if (pod == null) {
            return job.condition("Failed", "True")
                    .or(() -> job.condition("FailureTarget", "True"))
                    .or(() -> job.condition("Complete", "True"))
                    .map(end -> new KubeJob(
                            job,
                            "",
                            NodeProvider.Job.State.ENDED,
                            "the Pod of its Job " + job.name() + " is gone, as after an eviction (" + end.text("reason")
                                    + ")"))
                    .orElseGet(() -> new KubeJob(
                            job, "", NodeProvider.Job.State.PENDING, "its Job " + job.name() + " has no Pod yet"));
        }
        BiFunction<NodeProvider.Job.State, String, KubeJob> is =
                (state, text) -> new KubeJob(job, pod.name(), state, "its Pod " + pod.name() + " " + text);
        KubeObject container = pod.list("status", "containerStatuses").stream()
                .filter(status -> status.text("name").equals(PodSpecs.CONTAINER))
                .findFirst()
                .orElse(pod.at("none"));
        KubeObject ended = container.at("state", "terminated");
        KubeObject waiting = container.at("state", "waiting");
        Optional<KubeObject> disruption = pod.condition("DisruptionTarget", "True");
        if (ended.text("reason").equals("OOMKilled")) {
            return is.apply(NodeProvider.Job.State.OUT_OF_MEMORY, "ran out of memory (OOMKilled)");
        } else if (pod.text("status", "phase").equals("Failed")
                && !pod.text("status", "reason").isEmpty()) {
            return is.apply(
                    NodeProvider.Job.State.ENDED,
                    "was ended (" + pod.at("status").explanation() + ")");
        } else if (disruption.isPresent() || pod.isBeingDeleted()) {
            return is.apply(
                    NodeProvider.Job.State.ENDED,
                    disruption
                            .map(why -> "was evicted (" + why.explanation() + ")")
                            .orElse("was deleted"));
        } else if (ended.exists() || pod.text("status", "phase").matches("Failed|Succeeded")) {
            String said = ended.text("message").strip().replace('\n', ' ');
            return is.apply(
                    NodeProvider.Job.State.ENDED,
                    "ended with exit code " + ended.text("exitCode")
                            + (said.isEmpty()
                                    ? ""
                                    : ": " + said.substring(Math.max(0, said.length() - MOST_MESSAGE_CHARACTERS))));
        } else if (CANNOT_START.matcher(waiting.text("reason")).matches()
                && !PASSING.matcher(waiting.text("message")).find()) {
            return is.apply(
                    NodeProvider.Job.State.ENDED,
                    "cannot start with the image " + container.text("image") + " (" + waiting.explanation() + ")");
        } else if (container.at("state", "running").exists()) {
            return is.apply(NodeProvider.Job.State.RUNNING, "is running");
        }
        String why = pod.condition("PodScheduled", "False").orElse(waiting).explanation();
        return is.apply(NodeProvider.Job.State.PENDING, "is Pending" + (why.isEmpty() ? "" : ": " + why));
    }
}
