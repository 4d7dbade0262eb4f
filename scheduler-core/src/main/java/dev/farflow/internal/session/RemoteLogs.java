package dev.farflow.internal.session;

import com.google.protobuf.ByteString;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.sandbox.TaskLog;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Saves the output of remote tasks beside the logs of local ones, and passes all events on. */
final class RemoteLogs implements SiteWatcher {
    private final Path folder;
    private final Platform platform;
    private final SiteWatcher next;
    private final Map<Long, Wire.Start> underWay = new ConcurrentHashMap<>();

    RemoteLogs(Path folder, Platform platform, SiteWatcher next) {
        this.platform = platform;
        this.folder = folder;
        this.next = next;
    }

    /** If the order starts a task, has the node send the log back with its report. */
    Wire.Order requestLog(Wire.Order order) {
        if (!order.hasStart()) {
            return order;
        }
        underWay.put(order.getStart().getId(), order.getStart());
        return order.toBuilder()
                .setStart(order.getStart().toBuilder().setSendLog(true))
                .build();
    }

    @Override
    public void reported(int node, Wire.Report report) {
        Wire.Start start = report.hasAttemptEnded()
                ? underWay.remove(report.getAttemptEnded().getId())
                : null;
        if (start != null && report.getAttemptEnded().getOutcome() != Wire.AttemptOutcome.HANDED_BACK) {
            try {
                Files.write(
                        new TaskLog(folder.resolve(start.getLog()), start.getLogHeading()).path(),
                        noteOfCut(node, report.getAttemptEnded())
                                .concat(report.getAttemptEnded().getLog())
                                .toByteArray(),
                        StandardOpenOption.APPEND);
            } catch (IOException e) {
                next.noticed("could not keep the log of task " + start.getTask() + ": " + Trees.describe(e));
            }
        }
        next.reported(node, report);
    }

    private ByteString noteOfCut(int number, Wire.AttemptEnded end) {
        if (end.getLogOmittedBytes() == 0) {
            return ByteString.EMPTY;
        }
        Node node = platform.nodes().get(number);
        return ByteString.copyFromUtf8(new Logs.Cut(
                        platform.site(node.site()).name(), node.name(), end.getLogOffset(), end.getLogOmittedBytes())
                .note());
    }

    @Override
    public void changed(int node, NodeNews news) {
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
