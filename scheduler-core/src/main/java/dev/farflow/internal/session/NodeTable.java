package dev.farflow.internal.session;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.NodeProvider;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the core wants of each node of one site, and the job and the agent that each has. It passes news on to the
 * watcher, and says what is to be done, but does nothing that blocks. Safe for many threads.
 */
final class NodeTable implements SiteSessions.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(NodeTable.class);

    /** How long an agent has to confirm that it shuts down, before its job is cancelled. */
    private static final double SHUTDOWN_SECONDS = 4;
    /** From then until its job has ended, and another may take its place in the queue. */
    private static final double EXIT_SECONDS = 1;
    /** A node that the core has given up is replaced once it has been silent this long while its gateway was not. */
    private static final double SILENT_SECONDS = 10;
    /** What an agent may take to start and connect. */
    private static final double CONNECT_SECONDS = 60;

    /** A Pod's status says why its agent got a signal only a moment later. */
    private static final double EXPLAIN_SECONDS = 10;

    private static final class Entry {
        final Node node;
        boolean wanted;

        @Nullable
        String job;

        double submittedAt;
        /** The job is to be cancelled, and no other submitted until then. */
        boolean doomed;
        /** That of the agent that has joined, until it has ended. */
        @Nullable
        AgentSession session;

        NodeNews.@Nullable Joined joined;
        /** When the agent was told to shut down; NaN if it has not been. */
        double dismissedAt = Double.NaN;

        double freeAt;
        /** The job's time limit as the batch system has it; NaN until it has said. */
        double limit = Double.NaN;

        /** Until then the job is not cancelled, since a listing may yet say why it has ended. */
        double explainBy;

        boolean inDoubt;
        String reason = "";
        /** The last job that was given up, which a listing may still show. */
        @Nullable
        String formerJob;

        Entry(Node node) {
            this.node = node;
        }
    }

    private final Site site;
    private final SiteWatcher watcher;
    private final DoubleSupplier clock;
    private final Map<Node, Entry> entries = new LinkedHashMap<>();
    /** Until the run has begun, the nodes that join are only noted. */
    private boolean begun;

    private boolean over;
    private double gatewaySteadySince = Double.NaN;

    NodeTable(Site site, SiteWatcher watcher, DoubleSupplier clock) {
        this.site = site;
        this.watcher = watcher;
        this.clock = clock;
        site.allNodes().forEach(node -> entries.put(node, new Entry(node)));
    }

    private Entry of(Node node) {
        return requireNonNull(entries.get(node));
    }

    private void tell(Entry entry, NodeNews news) {
        if (begun && !over) {
            watcher.changed(entry.node.index(), news);
        }
    }

    /** Returns the nodes that have joined so far. Of all that happens from now on, the watcher is told. */
    synchronized Map<Node, NodeNews.Joined> begin() {
        begun = true;
        return entries.values().stream()
                .filter(entry -> entry.joined != null)
                .collect(Collectors.toMap(entry -> entry.node, entry -> requireNonNull(entry.joined)));
    }

    /** The run has ended or been deposed, so what becomes of its nodes is no news. */
    synchronized void end() {
        over = true;
    }

    synchronized boolean hasJoined(Node node) {
        return of(node).joined != null;
    }

    /** The nodes that have a job, but no agent yet. */
    synchronized Set<Node> pending() {
        return entries.values().stream()
                .filter(entry -> entry.job != null && entry.session == null && !entry.doomed)
                .map(entry -> entry.node)
                .collect(Collectors.toSet());
    }

    synchronized void request(Node node) {
        Entry entry = of(node);
        entry.wanted = true;
        entry.reason = "";
    }

    /** A job that cannot be withdrawn is kept, and serves the next request. */
    synchronized void release(Node node, boolean canWithdraw) {
        Entry entry = of(node);
        entry.wanted = false;
        if (entry.session != null) {
            dismiss(entry, entry.session);
        } else {
            entry.doomed |= entry.job != null && canWithdraw;
        }
    }

    private void dismiss(Entry entry, AgentSession session) {
        if (Double.isNaN(entry.dismissedAt)) {
            entry.dismissedAt = clock.getAsDouble();
            session.shutDown();
        }
    }

    @Override
    public synchronized void attached(Node node, AgentSession session, Rpc.Hello hello) {
        if (!session.isOpen()) {
            return;
        }
        Entry entry = of(node);
        entry.session = session;
        entry.dismissedAt = Double.NaN;
        entry.inDoubt = false;
        if (entry.doomed) {
            // It has come too late, and is about to be cancelled.
            dismiss(entry, session);
            return;
        }
        double limit = site.loginNode().filter(node::equals).isPresent()
                ? Double.POSITIVE_INFINITY
                : Double.isNaN(entry.limit) ? site.shapeOf(node).timeLimitSeconds() : entry.limit;
        entry.joined = new NodeNews.Joined(hello, clock.getAsDouble() + limit - hello.getJobSeconds(), false);
        entry.wanted = false;
        if (begun) {
            // A node that joins late has no attempts that this run claims.
            session.post(Rpc.Frame.newBuilder().setRetain(Rpc.TaskIds.getDefaultInstance()));
        }
        tell(entry, entry.joined);
    }

    /** For a silent node that is back, with what its store holds now. */
    synchronized void recalled(Node node, AgentSession session, Rpc.ReplicaList replicas) {
        Entry entry = of(node);
        NodeNews.Joined first = entry.joined;
        if (session.equals(entry.session) && first != null && Double.isNaN(entry.dismissedAt)) {
            entry.wanted = false;
            tell(
                    entry,
                    new NodeNews.Joined(
                            first.hello().toBuilder().setReplicas(replicas).build(), first.expiresAt(), true));
        }
    }

    @Override
    public synchronized void reported(Node node, AgentSession session, Wire.Report report) {
        Entry entry = of(node);
        if (session.equals(entry.session) && entry.joined != null) {
            watcher.reported(node.index(), report);
            if ((report.hasBroken() || report.hasStoreGone()) && !over) {
                entry.explainBy = requireNonNull(site.access()).agents() instanceof Access.InPods
                                && Double.isNaN(entry.dismissedAt)
                        ? clock.getAsDouble() + EXPLAIN_SECONDS
                        : entry.explainBy;
                dismiss(entry, session);
            }
        }
    }

    @Override
    public synchronized void disconnected(Node node) {
        Entry entry = of(node);
        entry.inDoubt = entry.session != null && Double.isNaN(entry.dismissedAt);
    }

    @Override
    public synchronized void ended(Node node, AgentSession session, String cause) {
        Entry entry = of(node);
        if (session.equals(entry.session)) {
            boolean endsByItself = session.hasConfirmedShutdown() && !entry.doomed && !isUnexplained(entry);
            detach(entry, new NodeNews.Lost(cause, false));
            if (endsByItself) {
                forgetJob(entry);
                entry.freeAt = clock.getAsDouble() + EXIT_SECONDS;
            }
        } else if (entry.session == null
                && entry.job != null
                && !session.hello().isDone()) {
            // Its agent could not even answer, as when it may not write to its scratch folder.
            refuse(entry, cause, false);
        }
    }

    private void detach(Entry entry, NodeNews.Lost loss) {
        if (entry.joined != null) {
            tell(entry, loss);
        }
        entry.session = null;
        entry.joined = null;
        entry.inDoubt = false;
        entry.dismissedAt = Double.NaN;
        entry.doomed = entry.job != null;
    }

    private void refuse(Entry entry, String cause, boolean permanent) {
        entry.doomed = entry.job != null;
        if (entry.wanted) {
            entry.wanted = false;
            tell(entry, new NodeNews.Refused(cause, permanent));
        }
    }

    private static void forgetJob(Entry entry) {
        entry.formerJob = entry.job == null ? entry.formerJob : entry.job;
        entry.job = null;
        entry.doomed = false;
        entry.limit = Double.NaN;
        entry.explainBy = 0;
    }

    synchronized boolean wantsAny() {
        return entries.values().stream().anyMatch(entry -> entry.wanted);
    }

    /** For a gateway that has ended, whose jobs end with it. */
    synchronized void forgetJobs() {
        entries.values().forEach(NodeTable::forgetJob);
    }

    /** For a gateway that could not be started. */
    synchronized void refuseAll(String cause, boolean permanent) {
        entries.values().forEach(entry -> refuse(entry, cause, permanent));
    }

    /** Returns the sessions that have to be ended, with the reason for each. */
    synchronized Map<AgentSession, String> overdue(AgentSession gateway) {
        double now = clock.getAsDouble();
        boolean heard = gateway.silence().toSeconds() < 3;
        gatewaySteadySince = !heard ? Double.NaN : Double.isNaN(gatewaySteadySince) ? now : gatewaySteadySince;
        boolean byHand = requireNonNull(site.access()).agents() instanceof Access.ByHand;
        Map<AgentSession, String> overdue = new HashMap<>();
        for (Entry entry : entries.values()) {
            AgentSession session = entry.session;
            if (session != null && now - entry.dismissedAt > SHUTDOWN_SECONDS) {
                overdue.put(session, "it did not confirm its shutdown");
            } else if (session != null
                    && entry.wanted
                    && !byHand
                    && now - gatewaySteadySince > SILENT_SECONDS
                    && session.silence().toSeconds() > SILENT_SECONDS) {
                overdue.put(session, "it does not answer");
            } else if (session == null
                    && entry.wanted
                    && entry.job != null
                    && !site.hasQueuedNodes()
                    && now - entry.submittedAt > CONNECT_SECONDS) {
                refuse(entry, "it cannot connect to its login host", false);
            }
        }
        return overdue;
    }

    synchronized Map<Node, String> toCancel() {
        return jobsOf(entry -> entry.doomed && !isUnexplained(entry));
    }

    private boolean isUnexplained(Entry entry) {
        return clock.getAsDouble() < entry.explainBy;
    }

    synchronized void cancelled(Map<Node, String> jobs) {
        jobs.forEach((node, job) -> {
            if (job.equals(of(node).job)) {
                forgetJob(of(node));
            }
        });
    }

    synchronized Map<Node, String> jobs() {
        return jobsOf(entry -> !entry.doomed || isUnexplained(entry));
    }

    /** The jobs whose agents have lost their connection to the gateway. */
    synchronized Map<Node, String> inDoubt() {
        entries.values()
                .forEach(entry -> entry.inDoubt &=
                        entry.session != null && entry.session.silence().toSeconds() < 3 * SILENT_SECONDS);
        return jobsOf(entry -> (entry.inDoubt && isSilent(entry)) || isUnexplained(entry));
    }

    /** An agent sends a heartbeat every second. */
    private static boolean isSilent(Entry entry) {
        return entry.session == null || entry.session.silence().toMillis() > 1500;
    }

    private Map<Node, String> jobsOf(Predicate<Entry> which) {
        Map<Node, String> jobs = new LinkedHashMap<>();
        entries.values().stream()
                .filter(entry -> entry.job != null && which.test(entry))
                .forEach(entry -> jobs.put(entry.node, requireNonNull(entry.job)));
        return jobs;
    }

    /** Those of these nodes that are wanted, and have neither a job nor an agent. */
    synchronized List<Node> toSubmit(List<Node> among) {
        double now = clock.getAsDouble();
        return among.stream()
                .map(this::of)
                .filter(entry -> entry.wanted && entry.job == null && entry.session == null && now >= entry.freeAt)
                .map(entry -> entry.node)
                .toList();
    }

    synchronized void submitted(Node node, NodeProvider.Submission answer, boolean canWithdraw) {
        Entry entry = of(node);
        if (answer instanceof NodeProvider.Submission.Accepted accepted) {
            LOG.info("site {}, node {}: job {}", site.name(), node.name(), accepted.job());
            entry.job = accepted.job();
            entry.submittedAt = clock.getAsDouble();
            entry.doomed = begun && !entry.wanted && entry.session == null && canWithdraw;
            waits(entry, accepted.waitsFor(), Double.NaN);
        } else if (answer instanceof NodeProvider.Submission.Later later) {
            waits(entry, later.cause() + "; trying again", Double.NaN);
        } else if (answer instanceof NodeProvider.Submission.Refused refused) {
            refuse(entry, refused.cause(), refused.permanent());
        }
    }

    private void waits(Entry entry, String reason, double startsIn) {
        if (entry.session == null && !reason.isEmpty() && (!reason.equals(entry.reason) || !Double.isNaN(startsIn))) {
            entry.reason = reason;
            tell(entry, new NodeNews.Pending(reason, clock.getAsDouble() + startsIn));
        }
    }

    /**
     * Takes in what the batch system says of a job.
     *
     * @return whether it is a stray, which has to be cancelled
     */
    synchronized boolean listed(NodeProvider.Job job, Consumer<AgentSession> toAbort) {
        Entry entry = of(job.node());
        if (entry.job == null && !job.hasEnded() && !job.id().equals(entry.formerJob)) {
            // An earlier coordinator submitted it, or a submission that seemed to fail did.
            entry.job = job.id();
            entry.doomed = begun && !entry.wanted && entry.session == null;
        }
        if (!job.id().equals(entry.job)) {
            return !job.hasEnded() && clock.getAsDouble() >= entry.freeAt + SHUTDOWN_SECONDS;
        } else if (isUnexplained(entry) && job.hasEnded()) {
            entry.explainBy = 0;
            watcher.noticed("node " + entry.node.name() + ": " + job.detail());
            return false;
        } else if (entry.doomed) {
            return false;
        }
        AgentSession session = entry.session;
        if (session == null && (job.hasEnded() || job.state() == NodeProvider.Job.State.IMPOSSIBLE)) {
            refuse(entry, job.detail(), job.state() == NodeProvider.Job.State.IMPOSSIBLE);
        } else if (session == null) {
            entry.limit = job.state() == NodeProvider.Job.State.PENDING ? job.secondsLeft() : entry.limit;
            if (job.state() == NodeProvider.Job.State.PENDING) {
                waits(entry, job.detail(), job.startsIn());
            } else if (clock.getAsDouble() - entry.submittedAt > CONNECT_SECONDS) {
                waits(entry, job.detail() + ", and its agent has yet to connect", Double.NaN);
            }
        } else if (job.hasEnded() && isSilent(entry)) {
            // An agent that still answers is believed before any listing.
            detach(entry, new NodeNews.Lost(job.detail(), job.state() == NodeProvider.Job.State.OUT_OF_MEMORY));
            toAbort.accept(session);
        } else if (entry.joined != null && !job.hasEnded() && !Double.isNaN(job.secondsLeft())) {
            entry.joined = new NodeNews.Joined(entry.joined.hello(), clock.getAsDouble() + job.secondsLeft(), false);
            tell(entry, new NodeNews.Expires(entry.joined.expiresAt()));
        }
        return false;
    }

    /** Says for each node that has an agent that it lives. */
    synchronized void vouchForAll() {
        Wire.Report heartbeat = Wire.Report.newBuilder().setHeartbeat(true).build();
        entries.values().stream()
                .filter(entry -> entry.joined != null)
                .forEach(entry -> watcher.reported(entry.node.index(), heartbeat));
    }
}
