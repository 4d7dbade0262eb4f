package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.net.HostAndPort;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.ssh.LoginRefusedException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One Job for each node. Its Pod gets its keys from a Secret, and the agent from the gateway's Pod. */
final class KubernetesProvider implements NodeProvider {
    private final AgentLauncher launcher;
    private final GatewayPod pod;
    private String gatewayAddress = "";
    private String secret = "none";
    /** The port at which the gateway serves the agent, and the digest of that. */
    private List<String> bundle = List.of();

    KubernetesProvider(AgentLauncher launcher, GatewayPod pod) {
        this.launcher = launcher;
        this.pod = pod;
    }

    @Override
    public void prepare(AgentLauncher.Gateway gateway) throws IOException {
        gatewayAddress = HostAndPort.fromString(gateway.hop().getAddresses(0)).getHost();
        if (!gateway.resumed()) {
            pod.kubectl.deleteJobs(
                    Lists.transform(workers(), worker -> worker.job().name()));
        }
        // The script has the site's setup, which may hold secrets too.
        secret = pod.kubectl
                .create(pod.specs.secret(
                        pod.job(),
                        Map.of(
                                "ticket",
                                        launcher.config
                                                .agentConfig()
                                                .setGateway(gateway.hop())
                                                .build()
                                                .toByteArray(),
                                "pilot",
                                        launcher.launchScript(PodSpecs.KEYS + "/ticket")
                                                .toString()
                                                .getBytes(UTF_8))))
                .name();
        pack(false);
    }

    /** Workers that are pending know the digest of the bundle, so it is made anew only if they could not use it anyway. */
    private void pack(boolean anew) throws IOException {
        bundle = launcher.config
                .fenced(new RemoteScript())
                .set("anew", anew ? "yes" : "")
                .add("""
                        set -e; cd ~/"$folder"
                        [[ -e bundle && ! $anew ]] || { (cd ../.. && tar -cf - lib $(ls -d java 2>/dev/null)) >bundle.new; mv bundle.new bundle; }
                        cat bundle-port; sha256sum <bundle | cut -d ' ' -f 1""")
                .runOn(pod)
                .lines()
                .toList();
    }

    @Override
    public void addJava() throws IOException {
        launcher.installJava();
        pack(true);
    }

    private Map<String, Object> manifest(Node node) {
        int ordinal = launcher.config.ordinalOf(node);
        List<String> arguments = Stream.of(
                        List.of(gatewayAddress), bundle, List.of(PodSpecs.KEYS + "/pilot", String.valueOf(ordinal)))
                .flatMap(List::stream)
                .toList();
        return pod.specs.worker(pod.job(), secret, launcher.config.site().shapeOf(node), ordinal, arguments);
    }

    @Override
    public Map<Node, Submission> submit(List<Node> nodes) throws InterruptedIOException {
        Map<Node, Submission> answers = new LinkedHashMap<>();
        for (Node node : nodes) {
            try {
                answers.put(
                        node,
                        new Submission.Accepted(
                                pod.kubectl.create(manifest(node)).name(), ""));
            } catch (InterruptedIOException e) {
                throw e;
            } catch (IOException e) {
                String cause = String.valueOf(e.getMessage());
                boolean denied =
                        cause.contains("denied") || (cause.contains("orbidden") && !cause.contains("exceeded quota"));
                answers.put(
                        node,
                        denied || e instanceof LoginRefusedException
                                ? new Submission.Refused(cause, e instanceof LoginRefusedException)
                                : new Submission.Later(cause));
                break;
            }
        }
        return answers;
    }

    @Override
    public boolean hasQueue() {
        return true;
    }

    private List<KubeJob> workers() throws IOException {
        return KubeJob.list(pod.kubectl, PodSpecs.workersOf(pod.job()));
    }

    @Override
    public List<Job> poll(Map<Node, String> known) throws IOException {
        Map<String, Job> jobs = new LinkedHashMap<>();
        known.forEach((node, name) ->
                jobs.put(name, new Job(node, name, Job.State.ENDED, "its Job " + name + " was deleted")));
        for (KubeJob worker : workers()) {
            Node node = launcher.config.nodeAt(
                    Integer.parseInt(worker.job().text("metadata", "labels", PodSpecs.NODE_LABEL)));
            Job job = new Job(node, worker.job().name(), worker.state(), worker.detail());
            if (jobs.containsKey(job.id()) || !job.hasEnded()) {
                jobs.put(job.id(), job);
            }
        }
        return List.copyOf(jobs.values());
    }

    @Override
    public boolean canWithdraw(Node node) {
        return true;
    }

    @Override
    public void cancel(Map<Node, String> jobs) throws IOException {
        pod.kubectl.deleteJobs(jobs.values());
    }

    @Override
    public void check() throws IOException {
        pod.kubectl.create(pod.specs.secret(pod.job(), Map.of()), "--dry-run=server");
        for (Shape shape : launcher.config.site().shapes()) {
            pod.kubectl.create(manifest(shape.nodes().get(0)), "--dry-run=server");
        }
    }
}
