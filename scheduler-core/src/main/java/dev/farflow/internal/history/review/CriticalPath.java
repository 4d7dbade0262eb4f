package dev.farflow.internal.history.review;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.farflow.internal.history.review.RunRecord.Attempt;
import dev.farflow.internal.history.review.RunRecord.Transfer;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.LineageQueries;
import dev.farflow.internal.journal.RunDetails;
import dev.farflow.internal.journal.RunQueries;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps that decided a run's time, as measured. They are traced back from the run's end: the task before each is the
 * one that made the input that arrived last, or that it waited for through {@code after}. Each step takes the time that
 * reaches back from the next, so they add up to {@link RunRecord#elapsedMillis} exactly.
 */
public final class CriticalPath {
    public static final int NONE = -1;

    /** What a leg stands for. */
    public enum Step {
        /** Starting agents, and finding what the folder and the stores hold. */
        STARTUP,
        /** A task that follows its inputs. */
        TASK,
        /** A task that waited for the one before it through {@code after}. */
        AFTER,
        /** The last result's way to its place. */
        DELIVERY,
        /** From the last of the other steps until the run ended. */
        END
    }

    /**
     * A step, and how its milliseconds were spent.
     *
     * @param item its position among the run's attempts or, for a delivery, its transfers; otherwise {@link #NONE}
     * @param waiting for a node, a slot, a link or the coordinator
     * @param moving while an input was on its way
     * @param failed in attempts of the task that did not succeed
     * @param own in the step itself: starting up, running or delivering
     */
    public record Leg(Step step, int item, long waiting, long moving, long failed, long own) {
        public long millis() {
            return waiting + moving + failed + own;
        }
    }

    /** A file that an attempt needed, or without a path a task; and the attempt that provided it, if any did. */
    private record Need(@Nullable String path, int provider) {}

    private final LineageQueries lineage;
    private final RunRecord run;
    private final ListMultimap<String, RunDetails.Prerequisite> prerequisites;
    private final ListMultimap<String, Transfer> transfers;
    /** By task, the positions of its attempts. */
    private final ListMultimap<String, Integer> attempts = ArrayListMultimap.create();
    /** By execution, the positions of it and its repeats. */
    private final ListMultimap<Long, Integer> successes = ArrayListMultimap.create();

    private final Deque<Leg> legs = new ArrayDeque<>();
    /** The legs so far explain the time from here on. */
    private long explainedFrom;

    private CriticalPath(Journal journal, RunRecord run) throws IOException {
        this.lineage = new LineageQueries(journal);
        this.run = run;
        this.prerequisites = Multimaps.index(
                new RunQueries(journal).prerequisites(run.status().run()), RunDetails.Prerequisite::task);
        this.transfers = Multimaps.index(run.transfers(), Transfer::path);
        this.explainedFrom = run.elapsedMillis() - run.startupMillis();
        for (int i = 0; i < run.attempts().size(); i++) {
            attempts.put(attempt(i).task(), i);
            if (attempt(i).succeeded()) {
                successes.put(attempt(i).execution(), i);
            }
        }
    }

    /** The earliest first. */
    public static List<Leg> of(Journal journal, RunRecord run) throws IOException {
        return new CriticalPath(journal, run).trace();
    }

    private List<Leg> trace() throws IOException {
        int position = lastAttempt();
        int delivery = lastDeliveryAfter(endOf(position));
        addEnd(
                delivery == NONE
                        ? endOf(position)
                        : run.transfers().get(delivery).end());
        if (delivery != NONE) {
            position = attemptBefore(run.transfers().get(delivery), position);
            legs.addFirst(new Leg(Step.DELIVERY, delivery, 0, 0, 0, length(takeBackTo(endOf(position)))));
        }
        while (position != NONE) {
            position = addTask(position);
        }
        legs.addFirst(new Leg(Step.STARTUP, NONE, 0, 0, 0, run.startupMillis()));
        return legs.stream()
                .filter(leg -> leg.item() != NONE || leg.millis() > 0)
                .toList();
    }

    /** The attempts that a task's failure stopped end after it, but did not decide when the run ended. */
    private int lastAttempt() {
        Set<@Nullable String> failedTasks =
                run.failures().stream().map(RunRecord.Failure::task).collect(Collectors.toSet());
        boolean endedByAttempt = run.status().state().equals("failed")
                && run.attempts().stream().anyMatch(one -> !one.stopped() && failedTasks.contains(one.task()));
        return IntStream.range(0, run.attempts().size())
                .filter(i -> !(endedByAttempt && attempt(i).stopped()))
                .reduce((a, b) -> attempt(b).end() >= attempt(a).end() ? b : a)
                .orElse(NONE);
    }

    /** A run that succeeds moves only results after its last task, though some go to a store or the site's storage. */
    private int lastDeliveryAfter(long moment) {
        boolean succeeded = run.status().state().equals("succeeded");
        List<Transfer> all = run.transfers();
        return IntStream.range(0, all.size())
                .filter(i -> all.get(i).end() > moment
                        && (all.get(i).delivery() || (succeeded && all.get(i).verified())))
                .reduce((a, b) -> all.get(b).end() >= all.get(a).end() ? b : a)
                .orElse(NONE);
    }

    /** The result's maker, unless the result set out only when every task had ended. */
    private int attemptBefore(Transfer delivery, int last) {
        if (delivery.start() >= endOf(last)) {
            return last;
        }
        RunQueries.Maker maker = run.makers().get(delivery.path());
        return maker == null
                ? NONE
                : attempts.get(maker.task()).stream()
                        .filter(i -> attempt(i).succeeded() && attempt(i).start() <= delivery.start())
                        .reduce((a, b) -> b)
                        .orElse(NONE);
    }

    private void addEnd(long since) {
        RangeSet<Long> rest = takeBackTo(since);
        long moving = remove(
                rest,
                run.transfers().stream().filter(move -> move.end() > since).map(CriticalPath::span));
        legs.addFirst(new Leg(Step.END, NONE, length(rest), moving, 0, 0));
    }

    /** Returns the attempt before it on the path. */
    private int addTask(int position) throws IOException {
        Attempt attempt = attempt(position);
        List<Need> needs = needsOf(position);
        Optional<Need> last = needs.stream()
                .filter(need -> need.provider() != NONE)
                .max(Comparator.comparingLong(need -> arrival(need, attempt)));
        int parent = last.map(Need::provider).orElse(NONE);

        long own = length(takeBackTo(attempt.start()));
        RangeSet<Long> before = takeBackTo(endOf(parent));
        long failed = remove(
                before,
                attempts.get(attempt.task()).stream()
                        .map(this::attempt)
                        .filter(other -> !other.succeeded())
                        .map(other -> Range.closedOpen(other.start(), other.end())));
        long moving = remove(
                before,
                needs.stream()
                        .flatMap(this::transfersOf)
                        .filter(move -> brings(move, attempt))
                        .map(CriticalPath::span));
        boolean wasted = !attempt.succeeded() && !attempt.stopped();
        legs.addFirst(new Leg(
                last.filter(need -> need.path() == null).isPresent() ? Step.AFTER : Step.TASK,
                position,
                length(before),
                moving,
                wasted ? failed + own : failed,
                wasted ? 0 : own));
        return parent;
    }

    private List<Need> needsOf(int reader) throws IOException {
        Attempt attempt = attempt(reader);
        List<Need> needs = new ArrayList<>();
        if (attempt.succeeded()) {
            for (LineageQueries.InputMakers input : lineage.inputsOf(attempt.execution())) {
                Stream<Integer> makers = input.makers().stream().flatMap(maker -> successes.get(maker).stream());
                needs.add(new Need(input.path(), provider(makers, reader)));
            }
        }
        for (RunDetails.Prerequisite recorded : prerequisites.get(attempt.task())) {
            if (recorded.path() == null || !attempt.succeeded()) {
                String parent = recorded.parent();
                Stream<Integer> candidates = parent == null ? Stream.empty() : attempts.get(parent).stream();
                needs.add(new Need(recorded.path(), provider(candidates, reader)));
            }
        }
        return needs;
    }

    /** Of the successes that came before the reader: the last at its own site, or else the first. */
    private int provider(Stream<Integer> candidates, int reader) {
        return candidates
                .filter(i -> i < reader && attempt(i).succeeded() && endOf(i) <= endOf(reader))
                .reduce((chosen, next) -> sharesSite(attempt(next).node(), attempt(reader)) ? next : chosen)
                .orElse(NONE);
    }

    private long arrival(Need need, Attempt reader) {
        return transfersOf(need)
                .filter(move -> move.verified() && brings(move, reader) && move.start() <= reader.start())
                .mapToLong(Transfer::end)
                .reduce(endOf(need.provider()), Math::max);
    }

    private Stream<Transfer> transfersOf(Need need) {
        return need.path() == null ? Stream.empty() : transfers.get(need.path()).stream();
    }

    /** Whether the transfer takes its file toward the reader. An upload does, since children wait for it. */
    private boolean brings(Transfer move, Attempt reader) {
        return !move.delivery()
                && switch (move.kind()) {
                    case Transfer.CROSSING -> sharesSite(move.target(), reader);
                    case "upload" -> true;
                    default -> move.target() == reader.node();
                };
    }

    /** The time from this moment that no leg explains yet. Ends are stamped on arrival, so steps can seem to overlap. */
    private RangeSet<Long> takeBackTo(long moment) {
        long until = explainedFrom;
        explainedFrom = Math.min(moment, until);
        return TreeRangeSet.create(List.of(Range.closedOpen(explainedFrom, until)));
    }

    /** Returns how much of the time the spans covered. Spans that overlap count once. */
    private static long remove(RangeSet<Long> time, Stream<Range<Long>> spans) {
        long before = length(time);
        spans.forEach(time::remove);
        return before - length(time);
    }

    private static long length(RangeSet<Long> time) {
        return time.asRanges().stream()
                .mapToLong(range -> range.upperEndpoint() - range.lowerEndpoint())
                .sum();
    }

    private static Range<Long> span(Transfer move) {
        return Range.closedOpen(move.start(), move.end());
    }

    private Attempt attempt(int position) {
        return run.attempts().get(position);
    }

    private long endOf(int position) {
        return position == NONE ? 0 : attempt(position).end();
    }

    private boolean sharesSite(int node, Attempt attempt) {
        return run.site(node).equals(run.site(attempt.node()));
    }
}
