package dev.farflow.internal.session;

import com.google.common.collect.Maps;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.provider.NodeProvider;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out what a {@link NodeTable} asks of one gateway's provider: it cancels, polls and submits, each gently. */
final class JobSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(JobSupervisor.class);

    // Computing centres object to frequent polling, so the pause doubles from each submission on.
    private static final double FIRST_POLL_SECONDS = 3;
    private static final double LEAST_POLL_GAP_SECONDS = 5;
    private static final double LONGEST_POLL_WHILE_PENDING = 30;
    private static final double LONGEST_POLL_SECONDS = 60;
    /** For as long as an agent has lost its connection, and its job's end may be about to show. */
    private static final double DOUBT_POLL_SECONDS = 4;

    private static final double FIRST_RETRY_SECONDS = 2;
    private static final double LONGEST_RETRY_SECONDS = 120;
    private static final int MOST_AT_ONCE = 50;

    private record Retry(double at, double pause) {}

    private final Site site;
    private final NodeTable table;
    private final NodeProvider provider;
    private final DoubleSupplier clock;
    /** By the shape's place in the site. */
    private final Map<Integer, Retry> retries = new HashMap<>();

    private double lastPoll = Double.NEGATIVE_INFINITY;
    private double nextPoll;
    private double pollPause = FIRST_POLL_SECONDS;
    private double nextCancel;
    /** A submission has failed in a way that may have queued a job all the same. */
    private boolean unsure;

    private boolean addedJava;

    JobSupervisor(Site site, NodeTable table, NodeProvider provider, DoubleSupplier clock) {
        this.site = site;
        this.table = table;
        this.provider = provider;
        this.clock = clock;
    }

    /** Does whatever is due. A command that fails is tried again later. */
    void step() throws SupersededException, InterruptedException {
        attempt("cancel jobs", this::cancel);
        attempt("ask about its jobs", this::pollIfDue);
        for (int shape = 0; shape < site.shapes().size(); shape++) {
            submit(shape);
        }
    }

    private interface Command {
        void run() throws IOException;
    }

    private void attempt(String what, Command command) throws SupersededException {
        try {
            command.run();
        } catch (SupersededException e) {
            throw e;
        } catch (IOException e) {
            // If the site is gone, its sessions find that out.
            LOG.info("site {}: could not {}: {}", site.name(), what, e.getMessage());
        }
    }

    private void cancel() throws IOException {
        Map<Node, String> jobs = table.toCancel();
        if (!jobs.isEmpty() && clock.getAsDouble() >= nextCancel) {
            nextCancel = clock.getAsDouble() + LEAST_POLL_GAP_SECONDS;
            provider.cancel(jobs);
            nextCancel = 0;
            table.cancelled(jobs);
            // The limit on the user's jobs may be what held the next one back.
            retries.replaceAll((shape, retry) ->
                    new Retry(Math.min(retry.at(), clock.getAsDouble() + FIRST_RETRY_SECONDS), retry.pause()));
        }
    }

    private void pollIfDue() throws IOException {
        double now = clock.getAsDouble();
        Map<Node, String> inDoubt = table.inDoubt();
        Map<Node, String> jobs = provider.hasQueue() ? table.jobs() : inDoubt;
        if ((!jobs.isEmpty() && now >= nextPoll) || (!inDoubt.isEmpty() && now >= lastPoll + DOUBT_POLL_SECONDS)) {
            poll(jobs);
        }
    }

    /** Finds the jobs that an earlier coordinator left. If the batch system does not answer, no job is submitted until it does. */
    void adopt() throws SupersededException {
        unsure = true;
        attempt("ask about its jobs", () -> poll(Map.of()));
    }

    private void poll(Map<Node, String> jobs) throws IOException {
        lastPoll = clock.getAsDouble();
        pollPause =
                Math.min(2 * pollPause, table.pending().isEmpty() ? LONGEST_POLL_SECONDS : LONGEST_POLL_WHILE_PENDING);
        nextPoll = lastPoll + pollPause;
        List<NodeProvider.Job> listed = provider.poll(jobs);
        unsure = false;
        if (!addedJava && listed.stream().anyMatch(NodeProvider.Job::lacksJava)) {
            addedJava = true;
            try {
                provider.addJava();
            } catch (IOException e) {
                table.refuseAll(Trees.describe(e), true);
            }
        }
        Map<Node, String> strays = new HashMap<>();
        Map<AgentSession, String> ended = new HashMap<>();
        for (NodeProvider.Job job : listed) {
            if (table.listed(job, session -> ended.put(session, job.detail()))) {
                strays.put(job.node(), job.id());
            }
        }
        ended.forEach(AgentSession::abort);
        if (!strays.isEmpty()) {
            provider.cancel(strays);
        }
    }

    private void submit(int shape) throws SupersededException, InterruptedException {
        Retry retry = retries.getOrDefault(shape, new Retry(0, FIRST_RETRY_SECONDS / 2));
        List<Node> all = site.shapes().get(shape).nodes();
        if (clock.getAsDouble() < retry.at() || table.toSubmit(all).isEmpty()) {
            return;
        }
        Map<Node, NodeProvider.Submission> answers;
        try {
            if (unsure && provider.hasQueue()) {
                poll(table.jobs());
            }
            List<Node> nodes = table.toSubmit(all);
            answers = nodes.isEmpty()
                    ? Map.of()
                    : provider.submit(nodes.subList(0, Math.min(nodes.size(), MOST_AT_ONCE)));
        } catch (SupersededException e) {
            throw e;
        } catch (IOException e) {
            answers = Maps.toMap(table.toSubmit(all), node -> new NodeProvider.Submission.Later(Trees.describe(e)));
        }
        answers.forEach((node, answer) -> table.submitted(node, answer, provider.canWithdraw(node)));
        Optional<NodeProvider.Submission> failure = answers.values().stream()
                .filter(answer -> !(answer instanceof NodeProvider.Submission.Accepted))
                .findFirst();
        double now = clock.getAsDouble();
        if (failure.isPresent() && provider.hasQueue()) {
            // Those that were not tried would fare no better.
            table.toSubmit(all).forEach(node -> table.submitted(node, failure.get(), false));
        }
        if (failure.filter(NodeProvider.Submission.Later.class::isInstance).isPresent()) {
            double pause = Math.min(2 * retry.pause(), LONGEST_RETRY_SECONDS);
            retries.put(shape, new Retry(now + pause, pause));
            unsure = true;
        } else {
            retries.remove(shape);
        }
        if (answers.values().stream().anyMatch(NodeProvider.Submission.Accepted.class::isInstance)) {
            pollPause = FIRST_POLL_SECONDS;
            double soon = Math.max(now + FIRST_POLL_SECONDS, lastPoll + LEAST_POLL_GAP_SECONDS);
            nextPoll = nextPoll > now ? Math.min(nextPoll, soon) : soon;
        }
    }
}
