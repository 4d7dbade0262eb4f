package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns news of agents into the core's events. An agent is addressed by the number of its store, which lasts, but the core
 * knows it by an id that is new each time it joins.
 */
public final class NodeDirectory {
    private final Function<String, OptionalInt> files;

    // By store.
    private final Map<Integer, Integer> currentIds = new HashMap<>();
    private final Set<Integer> recalled = new HashSet<>();

    private int nextId;

    /** The function finds a file of the graph by its path. */
    public NodeDirectory(Function<String, OptionalInt> files) {
        this.files = files;
    }

    /** Gives the store's new node its id. */
    public int join(int store) {
        recalled.remove(store);
        currentIds.put(store, nextId);
        return nextId++;
    }

    /** Lets a node that was given up for its silence join again. */
    public void recall(int store) {
        recalled.add(store);
    }

    /** Whether a recall still stands. It does not after its first answer, or once the agent has ended. */
    public boolean isRecalled(int store) {
        return recalled.contains(store);
    }

    /** The id of the node that last joined, if any has. */
    public Optional<Integer> idOf(int store) {
        return Optional.ofNullable(currentIds.get(store));
    }

    public List<Event> lost(int store, String cause, boolean outOfMemory) {
        recalled.remove(store);
        return ofNode(store, id -> new Event.NodeLost(id, cause, outOfMemory));
    }

    List<Event> ofNode(int store, IntFunction<Event> event) {
        Integer id = currentIds.get(store);
        return id == null ? List.of() : List.of(event.apply(id));
    }

    /** Empty if the report is of no concern to this run. */
    public List<Event> translate(int store, Wire.Report report) {
        return switch (report.getKindCase()) {
            case ATTEMPT_ENDED -> List.of(translate(report.getAttemptEnded()));
            case TRANSFER_ENDED -> List.of(translate(report.getTransferEnded()));
            case REPLICA_LOST -> translateLoss(store, report.getReplicaLost());
            case HEARTBEAT -> ofNode(store, Event.Heartbeat::new);
            case BUSY_SLOTS -> ofNode(store, id -> new Event.NodeLoaded(id, report.getBusySlots()));
            case DISK_FULL -> List.of(new Event.DiskFull(store));
            case BROKEN -> lost(store, report.getBroken(), false);
            case STORE_GONE ->
                Stream.concat(
                                lost(store, "its store has vanished", false).stream(),
                                Stream.of(new Event.StoreLost(store)))
                        .toList();
            case DATA_DIFFERS, IDENTIFIED, NOTICE -> List.of();
            case KIND_NOT_SET -> throw new IllegalArgumentException("a report of an unknown kind");
        };
    }

    private static Event translate(Wire.AttemptEnded end) {
        return new Event.AttemptEnded(
                end.getId(),
                end.getOutcome(),
                end.getOutputsList().stream().map(Messages::version).toList(),
                end.getSeconds(),
                end.getCause(),
                end.getExitCode(),
                end.getLogTail(),
                end.getView(),
                end.hasUsage() ? end.getUsage() : null,
                end.hasFolder() ? end.getFolder() : null);
    }

    private static Event translate(Wire.TransferEnded end) {
        return new Event.TransferEnded(
                end.getId(),
                end.getOutcome(),
                end.getReceivedList().stream()
                        .collect(Collectors.toMap(Wire.RouteBytes::getRoute, Wire.RouteBytes::getBytes)),
                end.getCause());
    }

    /** An attempt of a killed run may have read a file that this run does not have. */
    public List<Event> translateLoss(int store, Wire.File lost) {
        OptionalInt file = files.apply(lost.getPath());
        return file.isEmpty()
                ? List.of()
                : List.of(new Event.ReplicaLost(store, file.getAsInt(), Messages.version(lost)));
    }
}
