package dev.farflow.internal.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Maps;
import dev.farflow.internal.protocol.Wire;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sits between an agent and its coordinator. It obeys only the coordinator with the highest epoch, and lets that one
 * claim the attempts of earlier ones. Each coordinator numbers its orders from 1, so an order is known by its epoch and
 * number, and the agent gets an id of the registry's own.
 */
public final class AttemptRegistry {
    /** Far more than a node ends between two commits of the journal. */
    private static final int REMEMBERED_SUCCESSES = 1000;

    private static final long UNCLAIMED = -1;

    /** An attempt or a transfer. One that names no task cannot be claimed. */
    private static final class Entry {
        final long own;
        final String task;
        final String fingerprint;
        long theirs;
        Wire.@Nullable AttemptEnded success;

        Entry(long own, long theirs, Wire.Start start) {
            this.own = own;
            this.theirs = theirs;
            this.task = start.getTask();
            this.fingerprint = start.getFingerprint();
        }
    }

    private final Consumer<Wire.Order> agent;
    private final Predicate<Wire.File> isStored;
    private final Map<Long, Entry> underWay = new HashMap<>();
    private final Map<Long, Entry> ordered = new HashMap<>();
    private final Queue<Entry> successes = EvictingQueue.create(REMEMBERED_SUCCESSES);
    private final Map<String, Entry> unclaimed = new HashMap<>();
    private Consumer<Wire.Report> coordinator = report -> {};
    private long epoch;
    private long lastId;

    /** The predicate tells whether the agent's store still has an output. */
    public AttemptRegistry(Consumer<Wire.Order> agent, Predicate<Wire.File> isStored) {
        this.isStored = isStored;
        this.agent = agent;
    }

    /**
     * Sends all further reports to a new coordinator, which hears only of what it orders or claims.
     *
     * @return false, with nothing changed, unless its epoch is higher than every earlier one
     */
    public synchronized boolean attach(long newEpoch, Consumer<Wire.Report> next) {
        if (newEpoch <= epoch) {
            return false;
        }
        epoch = newEpoch;
        coordinator = next;
        ordered.clear();
        successes.forEach(entry -> unclaimed.put(entry.task, entry));
        successes.clear();
        for (Entry entry : underWay.values()) {
            entry.theirs = UNCLAIMED;
            if (entry.task.isEmpty()) {
                stop(entry);
            } else {
                unclaimed.put(entry.task, entry);
            }
        }
        return true;
    }

    /** By task, the fingerprint of an attempt that runs or has succeeded. */
    public synchronized Map<String, String> unclaimed() {
        return Map.copyOf(Maps.transformValues(unclaimed, entry -> entry.fingerprint));
    }

    /** The agent's id for one of the present coordinator's orders. If there is no such order, nothing has that id. */
    public synchronized long agentsId(long order) {
        Entry entry = ordered.get(order);
        return entry == null ? UNCLAIMED : entry.own;
    }

    /** Stops the unclaimed attempts of all other tasks. */
    public synchronized void retain(long sendersEpoch, Set<String> tasks) {
        if (sendersEpoch != epoch) {
            return;
        }
        unclaimed.values().stream().filter(entry -> !tasks.contains(entry.task)).forEach(this::stop);
        unclaimed.keySet().retainAll(tasks);
    }

    /** An order from an earlier epoch is ignored. */
    public void carryOut(long sendersEpoch, Wire.Order order) {
        Wire.Order translated = translate(sendersEpoch, order);
        if (translated != null) {
            agent.accept(translated);
        }
    }

    private synchronized Wire.@Nullable Order translate(long sendersEpoch, Wire.Order order) {
        if (sendersEpoch != epoch) {
            return null;
        } else if (order.hasStart()) {
            Wire.Start start = order.getStart();
            return claim(start)
                    ? null
                    : order.toBuilder()
                            .setStart(start.toBuilder().setId(enter(start.getId(), start)))
                            .build();
        } else if (order.hasTransfer()) {
            Wire.Transfer transfer = order.getTransfer();
            return order.toBuilder()
                    .setTransfer(transfer.toBuilder().setId(enter(transfer.getId(), Wire.Start.getDefaultInstance())))
                    .build();
        } else if (order.hasStop()) {
            Entry entry = ordered.get(order.getStop());
            return entry == null ? null : order.toBuilder().setStop(entry.own).build();
        }
        return order;
    }

    private long enter(long theirs, Wire.Start start) {
        Entry entry = new Entry(++lastId, theirs, start);
        underWay.put(entry.own, entry);
        ordered.put(theirs, entry);
        return entry.own;
    }

    private boolean claim(Wire.Start start) {
        Entry entry = unclaimed.remove(start.getTask());
        if (entry == null) {
            return false;
        } else if (!entry.fingerprint.equals(start.getFingerprint())) {
            stop(entry);
            return false;
        } else if (entry.success != null
                && !entry.success.getOutputsList().stream().allMatch(isStored)) {
            return false;
        }
        entry.theirs = start.getId();
        ordered.put(entry.theirs, entry);
        if (entry.success != null) {
            tell(entry, entry.success);
        }
        return true;
    }

    private void stop(Entry entry) {
        agent.accept(Wire.Order.newBuilder().setStop(entry.own).build());
    }

    public synchronized void reported(Wire.Report report) {
        if (report.hasAttemptEnded()) {
            Wire.AttemptEnded end = report.getAttemptEnded();
            Entry entry = requireNonNull(underWay.remove(end.getId()));
            entry.success = end.getOutcome() == Wire.AttemptOutcome.SUCCEEDED ? end : null;
            if (entry.theirs != UNCLAIMED) {
                tell(entry, end);
            } else if (entry.success == null) {
                unclaimed.remove(entry.task, entry);
            }
        } else if (report.hasTransferEnded()) {
            Entry entry =
                    requireNonNull(underWay.remove(report.getTransferEnded().getId()));
            if (ordered.remove(entry.theirs) != null) {
                coordinator.accept(report.toBuilder()
                        .setTransferEnded(report.getTransferEnded().toBuilder().setId(entry.theirs))
                        .build());
            }
        } else {
            coordinator.accept(report);
        }
    }

    private void tell(Entry entry, Wire.AttemptEnded end) {
        ordered.remove(entry.theirs);
        if (entry.success != null && !entry.task.isEmpty()) {
            successes.add(entry);
        }
        coordinator.accept(Wire.Report.newBuilder()
                .setAttemptEnded(end.toBuilder().setId(entry.theirs))
                .build());
    }
}
