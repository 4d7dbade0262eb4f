package dev.farflow.internal.core.task;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.workflow.Demand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Instances that pipes join. They take their slots together on one node, and succeed or fail together. */
public final class Gang {
    /** Until they start, the leader waits for the inputs and the slots of all, and the others stay blocked. */
    final TaskInstance leader;

    /** Each writer comes before its readers. */
    final List<TaskInstance> members;

    /** By file, the id of its pipe. */
    final Map<Integer, Long> pipes;

    /** What the members read from stores. */
    final int[] inputs;

    final Demand demand;

    /** By attempt, in the order of their arrival. */
    final Map<Long, Event.AttemptEnded> ends = new LinkedHashMap<>();

    /** The members' attempts, once they have started. */
    final List<Long> attempts = new ArrayList<>();

    Gang(TaskInstance leader, List<TaskInstance> members, Map<Integer, Long> pipes, TaskGraph graph) {
        this.leader = leader;
        this.members = members;
        this.pipes = pipes;
        inputs = members.stream()
                .flatMapToInt(member -> Arrays.stream(graph.reads(member.task())))
                .filter(file -> !pipes.containsKey(file))
                .distinct()
                .toArray();
        demand = members.stream().map(TaskInstance::demand).reduce(Demand::plus).orElseThrow();
    }

    public List<TaskInstance> members() {
        return members;
    }

    /** For when all have succeeded. Each has held its slots for as long as the slowest, and is recorded so. */
    public Event.AttemptEnded endOf(TaskInstance member) {
        double seconds = ends.values().stream()
                .mapToDouble(Event.AttemptEnded::seconds)
                .max()
                .orElseThrow();
        return requireNonNull(ends.get(attempts.get(members.indexOf(member)))).lasting(seconds);
    }

    TaskInstance memberOf(Event.AttemptEnded end) {
        return members.get(attempts.indexOf(end.id()));
    }

    /** The first end that is no success. Those after it may only follow from it. */
    Optional<Event.AttemptEnded> firstFailure() {
        return ends.values().stream()
                .filter(end -> end.outcome() != Wire.AttemptOutcome.SUCCEEDED)
                .findFirst();
    }
}
