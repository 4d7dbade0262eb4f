package dev.farflow.internal.history.review;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RunDetails;
import dev.farflow.internal.journal.RunQueries;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers a {@link RunRecord} from the journal. */
public final class RunRecordReader {
    private final RunQueries queries;
    private final RunStatus status;
    private final long began;
    private final List<RunRecord.Node> nodes = new ArrayList<>();
    private final Map<List<String>, Integer> positionsByName = new HashMap<>();
    private final Map<Integer, Integer> positionsByNumber = new HashMap<>();

    private RunRecordReader(Journal journal, RunStatus status) {
        this.queries = new RunQueries(journal);
        this.status = status;
        this.began = status.started().toEpochMilli();
    }

    public static RunRecord read(Journal journal, RunStatus status) throws IOException {
        return new RunRecordReader(journal, status).read();
    }

    private RunRecord read() throws IOException {
        long run = status.run();
        for (RunDetails.Node node : queries.nodes(run)) {
            positionsByNumber.put(node.number(), position(node.site(), node.name(), node.slots()));
        }
        List<RunDetails.FailedAttempt> failed = queries.failedAttempts(run);
        List<RunRecord.Attempt> attempts = Stream.concat(
                        queries.successes(run).stream().map(this::attempt),
                        failed.stream().map(this::attempt))
                .toList();
        List<RunRecord.Transfer> transfers =
                queries.transfers(run).stream().map(this::transfer).toList();
        return new RunRecord(
                status,
                queries.find(run).orElseThrow().strategy(),
                queries.totals(run),
                !positionsByNumber.isEmpty(),
                nodes,
                links(transfers),
                attempts,
                transfers,
                failures(failed),
                queries.skipped(run),
                queries.makersOfTransfers(run));
    }

    /** Adds the node if it is new. */
    private int position(String site, String name, int slots) {
        return positionsByName.computeIfAbsent(List.of(site, name), unknown -> {
            nodes.add(new RunRecord.Node(site, name, slots));
            return nodes.size() - 1;
        });
    }

    private int position(int number) {
        return requireNonNull(positionsByNumber.get(number), "a node was not recorded");
    }

    private RunRecord.Attempt attempt(RunQueries.Success success) {
        long end = sinceBeginning(success.ended());
        return new RunRecord.Attempt(
                success.execution(),
                success.task(),
                success.kind(),
                position(success.site(), success.node(), 0),
                start(end, success.seconds()),
                end,
                RunRecord.Attempt.SUCCEEDED,
                success.repeat());
    }

    private RunRecord.Attempt attempt(RunDetails.FailedAttempt failed) {
        long end = sinceBeginning(failed.ended());
        return new RunRecord.Attempt(
                0,
                failed.task(),
                failed.kind(),
                position(failed.node()),
                start(end, failed.seconds()),
                end,
                failed.outcome(),
                false);
    }

    private RunRecord.Transfer transfer(RunDetails.Transfer stored) {
        int source = position(stored.source());
        int target = position(stored.target());
        long start = sinceBeginning(stored.started());
        return new RunRecord.Transfer(
                site(source).equals(site(target)) ? stored.kind() : RunRecord.Transfer.CROSSING,
                stored.path(),
                stored.bytes(),
                source,
                target,
                start,
                Math.max(start, sinceBeginning(stored.ended())),
                stored.outcome(),
                stored.kind().equals("deliver") || stored.kind().equals("publish"));
    }

    private String site(int position) {
        return nodes.get(position).site();
    }

    private List<RunRecord.Link> links(List<RunRecord.Transfer> transfers) throws IOException {
        Map<List<String>, Long> measured = transfers.stream()
                .filter(RunRecord.Transfer::crossed)
                .collect(Collectors.groupingBy(
                        transfer -> List.of(site(transfer.source()), site(transfer.target())),
                        Collectors.summingLong(RunRecord.Transfer::bytes)));
        return queries.links(status.run()).stream()
                .map(link -> new RunRecord.Link(
                        link.source(),
                        link.target(),
                        link.bytesPerSecond(),
                        link.plannedBytes(),
                        measured.getOrDefault(List.of(link.source(), link.target()), 0L),
                        link.wireBytes()))
                .toList();
    }

    /** Each with the log of its task's last attempt that was not stopped from outside. */
    private List<RunRecord.Failure> failures(List<RunDetails.FailedAttempt> attempts) {
        Map<String, String> logs = new HashMap<>();
        attempts.stream()
                .filter(attempt -> !attempt.outcome().equals("stopped"))
                .forEach(attempt -> logs.put(attempt.task(), attempt.logTail()));
        return status.inState("failed").stream()
                .map(failed -> new RunRecord.Failure(
                        failed.task(),
                        failed.detail(),
                        failed.task() == null ? "" : logs.getOrDefault(failed.task(), "")))
                .toList();
    }

    /** The clock may have been set back during the run. */
    private long sinceBeginning(long moment) {
        return Math.max(0, moment - began);
    }

    /** An attempt that was claimed from a killed run began before this one. */
    private static long start(long end, double seconds) {
        return Math.max(0, end - Math.round(seconds * 1000));
    }
}
