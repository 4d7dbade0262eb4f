package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.JobTemplate;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.LoginRefusedException;
import dev.farflow.internal.ssh.Logins;
import dev.farflow.internal.ssh.Sharing;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Pod that stands for a Kubernetes site's login host. It is made at the first use, or found if an earlier coordinator
 * with the same keys left it, and reached with {@code kubectl exec}, so nothing connects to this machine.
 */
final class GatewayPod implements Login {
    private static final Logger LOG = LoggerFactory.getLogger(GatewayPod.class);
    private static final long FIRST_POLL_MILLIS = 200;
    private static final long LONGEST_POLL_MILLIS = 5000;
    /** The gateway asks for little, so a Pod that no node takes for this long has been asked for wrongly. */
    private static final Duration PATIENCE = Duration.ofSeconds(PodSpecs.GATEWAY_START_SECONDS - 300);

    final Kubectl kubectl;
    final PodSpecs specs;
    private final Site site;
    private final String token;
    private final long epoch;
    private final boolean temporary;
    private volatile @Nullable KubeObject job;
    private volatile @Nullable Login exec;
    private volatile Consumer<String> onWait = reason -> {};

    private GatewayPod(Site site, String name, String token, long epoch, boolean temporary) {
        this.site = site;
        this.token = token;
        this.epoch = epoch;
        this.temporary = temporary;
        kubectl = new Kubectl((Access.InPods) requireNonNull(site.access()).agents());
        specs = new PodSpecs(Hashing.sha256().hashString(name, UTF_8).toString().substring(0, 12));
    }

    /** A run's outlasts {@link #close}, for a successor to take over. */
    static GatewayPod of(LaunchConfig config) {
        return new GatewayPod(
                config.site(), config.name(), config.token(), config.epoch().getNumber(), config.visit());
    }

    static GatewayPod temporary(Site site) {
        return new GatewayPod(site, UUID.randomUUID().toString(), "", 0, true);
    }

    /** The listener is told why the Pod does not run yet, if that takes a while. */
    void onWait(Consumer<String> listener) {
        onWait = listener;
    }

    /** The Job that owns all else. */
    KubeObject job() {
        return requireNonNull(job);
    }

    @Override
    public Process start(String script, Sharing sharing) throws IOException {
        Login running = connect();
        try {
            return running.start(script, sharing);
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            KubeJob now = find(KubeJob.list(kubectl, specs.gateways()));
            if (now == null || now.state() != NodeProvider.Job.State.RUNNING) {
                throw new LoginRefusedException(
                        "its gateway has ended: "
                                + (now == null ? "its Job " + job().name() + " is gone" : now.detail()),
                        e);
            }
            throw String.valueOf(e.getMessage()).contains("orbidden")
                    ? new LoginRefusedException(String.valueOf(e.getMessage()), e)
                    : e;
        }
    }

    private @Nullable KubeJob find(List<KubeJob> jobs) {
        return jobs.stream()
                .filter(found -> found.job().name().equals(job().name()))
                .findFirst()
                .orElse(null);
    }

    private synchronized Login connect() throws IOException {
        Login login = exec;
        if (login == null) {
            try {
                String pod = awaitPod();
                login = Logins.through(kubectl.exec(pod, PodSpecs.CONTAINER), "the Pod " + pod);
                exec = login;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            }
        }
        return login;
    }

    private String awaitPod() throws IOException, InterruptedException {
        if (job == null) {
            job = findOrCreate();
        }
        Stopwatch waited = Stopwatch.createStarted();
        String told = "";
        for (long pause = FIRST_POLL_MILLIS; ; pause = Math.min(pause * 3 / 2, LONGEST_POLL_MILLIS)) {
            KubeJob now = find(KubeJob.list(kubectl, specs.gateways()));
            if (now != null && now.state() == NodeProvider.Job.State.RUNNING) {
                kubectl.patchJob(job().name(), "{\"spec\": {\"activeDeadlineSeconds\": null}}");
                return now.pod();
            } else if (now == null
                    || now.state() != NodeProvider.Job.State.PENDING
                    || waited.elapsed().compareTo(PATIENCE) > 0) {
                delete();
                throw new IOException(
                        "its gateway did not start: " + (now == null ? "its Job was deleted" : now.detail()));
            } else if (pause == LONGEST_POLL_MILLIS && !now.detail().equals(told)) {
                told = now.detail();
                onWait.accept("site " + site.name() + " waits for its gateway: " + told);
            }
            Thread.sleep(pause);
        }
    }

    /** That of an earlier coordinator with other keys cannot be taken over. That of a later one is left alone. */
    private KubeObject findOrCreate() throws IOException {
        List<KubeJob> earlier = temporary ? List.of() : KubeJob.list(kubectl, specs.gateways());
        Optional<KubeObject> usable = earlier.stream()
                .filter(found -> found.state() == NodeProvider.Job.State.RUNNING)
                .map(KubeJob::job)
                .filter(found -> found.text("metadata", "annotations", PodSpecs.TOKEN_ANNOTATION)
                        .equals(token))
                .findFirst();
        kubectl.deleteJobs(earlier.stream()
                .map(KubeJob::job)
                .filter(found -> !usable.equals(Optional.of(found)))
                .filter(found -> Objects.requireNonNullElse(
                                Longs.tryParse(found.text("metadata", "annotations", PodSpecs.EPOCH_ANNOTATION)), 0L)
                        < epoch)
                .map(KubeObject::name)
                .toList());
        if (usable.isPresent()) {
            return usable.get();
        }
        KubeObject created = kubectl.create(specs.gateway(
                (JobTemplate.Pod) requireNonNull(site.shapes().get(0).job()),
                Map.of(
                        PodSpecs.TOKEN_ANNOTATION,
                        token,
                        PodSpecs.EPOCH_ANNOTATION,
                        String.valueOf(epoch),
                        "farflow.dev/site",
                        site.name())));
        LOG.info("site {}: made the Job {}, which owns all else of the run there", site.name(), created.name());
        return created;
    }

    /** Kubernetes then removes the workers and the Secret. */
    void delete() throws IOException {
        KubeObject made = job;
        if (made != null) {
            kubectl.deleteJobs(List.of(made.name()));
        }
    }

    @Override
    public Login through(String node) {
        throw new UnsupportedOperationException("a Pod has no hosts behind it");
    }

    @Override
    public Optional<String> hostName() {
        return Optional.empty();
    }

    @Override
    public void close() {
        Optional.ofNullable(exec).ifPresent(Login::close);
        try {
            if (temporary) {
                delete();
            }
        } catch (IOException e) {
            LOG.info("site {}: its Pod is left to end by itself: {}", site.name(), e.getMessage());
        }
    }
}
