package dev.farflow.internal.session;

import com.google.protobuf.ByteString;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.rpc.Threads;
import dev.farflow.internal.sandbox.TaskLog;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Saves the output of remote tasks beside the logs of local ones, and passes all events on. An attempt's log comes with
 * its report, or earlier for a reader who asks. Either way the saved file only grows, so it can be followed.
 */
final class RemoteLogs implements SiteWatcher {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteLogs.class);
    /** A reader would rather see what there is than wait for a silent node. */
    private static final Duration REFRESH_TIMEOUT = Duration.ofSeconds(5);

    private final Path folder;
    private final Platform platform;
    private final SiteWatcher next;
    private final Map<Long, Attempt> underWay = new ConcurrentHashMap<>();

    private final class Attempt {
        final Node node;
        final Wire.Start start;
        /** How many bytes of its output the saved log accounts for; negative until it has been begun. */
        private long saved = -1;

        Attempt(Node node, Wire.Start start) {
            this.node = node;
            this.start = start;
        }

        synchronized Rpc.AttemptLog request() {
            return Rpc.AttemptLog.newBuilder()
                    .setAttempt(start.getId())
                    .setKnown(Math.max(0, saved))
                    .build();
        }

        /** Adds what is new in the excerpt, after a note of any gap. */
        synchronized void save(Rpc.LogExcerpt excerpt) throws IOException {
            Path file = folder.resolve(start.getLog());
            if (saved < 0) {
                file = new TaskLog(file, start.getLogHeading()).path();
                saved = 0;
            }
            long gap = excerpt.getOmitted() - saved;
            ByteString data = excerpt.getData();
            ByteString news = gap > 0
                    ? ByteString.copyFromUtf8(new Logs.Cut(
                                            platform.site(node.site()).name(),
                                            node.name(),
                                            excerpt.getOffset() + saved,
                                            gap)
                                    .note())
                            .concat(data)
                    : data.substring((int) Math.min(-gap, data.size()));
            if (!news.isEmpty()) {
                Files.write(file, news.toByteArray(), StandardOpenOption.APPEND);
                saved = excerpt.getOmitted() + data.size();
            }
        }
    }

    RemoteLogs(Path folder, Platform platform, SiteWatcher next) {
        this.platform = platform;
        this.folder = folder;
        this.next = next;
    }

    /** If the order starts a task, has the node send the log back with its report. */
    Wire.Order requestLog(Node node, Wire.Order order) {
        if (!order.hasStart()) {
            return order;
        }
        underWay.put(order.getStart().getId(), new Attempt(node, order.getStart()));
        return order.toBuilder()
                .setStart(order.getStart().toBuilder().setSendLog(true))
                .build();
    }

    /** Fetches what the running attempts of these tasks have printed so far. */
    void refresh(Predicate<String> tasks, RemoteSites sites) throws InterruptedException {
        Threads.POOL.invokeAll(
                underWay.values().stream()
                        .filter(attempt -> tasks.test(attempt.start.getTask()))
                        .map(attempt -> Executors.callable(() -> refresh(attempt, sites)))
                        .toList(),
                REFRESH_TIMEOUT.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    private void refresh(Attempt attempt, RemoteSites sites) {
        try {
            Site site = platform.site(attempt.node.site());
            Rpc.LogExcerpt excerpt = sites.at(site.index())
                    .sessions()
                    .ask(sites.callTo(site, attempt.node).setAttemptLog(attempt.request()))
                    .getLog();
            if (excerpt.getBegun()) {
                attempt.save(excerpt);
            }
        } catch (IOException | InterruptedException e) {
            LOG.debug("no live log of {}: {}", attempt.start.getTask(), e.getMessage());
        }
    }

    @Override
    public void reported(int node, Wire.Report report) {
        Wire.AttemptEnded end = report.getAttemptEnded();
        Attempt attempt = report.hasAttemptEnded() ? underWay.remove(end.getId()) : null;
        if (attempt != null && end.getOutcome() != Wire.AttemptOutcome.HANDED_BACK) {
            try {
                attempt.save(Rpc.LogExcerpt.newBuilder()
                        .setOffset(end.getLogOffset())
                        .setOmitted(end.getLogOmittedBytes())
                        .setData(end.getLog())
                        .build());
            } catch (IOException e) {
                next.noticed("could not keep the log of task " + attempt.start.getTask() + ": " + Trees.describe(e));
            }
        }
        next.reported(node, report);
    }

    @Override
    public void changed(int node, NodeNews news) {
        if (news instanceof NodeNews.Lost) {
            underWay.values().removeIf(attempt -> attempt.node.index() == node);
        }
        next.changed(node, news);
    }

    @Override
    public void deposed(String message) {
        next.deposed(message);
    }

    @Override
    public void noticed(String message) {
        next.noticed(message);
    }

    @Override
    public void crashed(Throwable cause) {
        next.crashed(cause);
    }
}
