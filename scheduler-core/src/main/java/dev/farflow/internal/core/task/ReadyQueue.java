package dev.farflow.internal.core.task;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.workflow.Demand;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Instances by urgency, grouped by their needs so that finding one that fits does not walk past all those that do not. */
public final class ReadyQueue {
    /** Bounds the work for one free slot. The most urgent is always tried, so none is passed over for good. */
    private static final int MOST_GROUPS_TRIED = 64;

    private static final int MOST_GROUPS_COUNTED = 2000;

    /**
     * What decides which nodes can take an instance.
     *
     * @param timeClass equal for times within a factor of two, where nodes expire
     * @param indifferent as in its {@link Offer}
     */
    record Needs(Demand demand, long allowedSites, int timeClass, boolean indifferent) {}

    /** @param load how much of its slots the instance is reason to ask for, from 0 for a brief one to 1 */
    record Ticket(Needs needs, double load) {}

    /** Instances with the same needs. */
    public static final class Group {
        private final NavigableSet<TaskInstance> members = new TreeSet<>(TaskInstance.MOST_URGENT_FIRST);
        private double load;

        public TaskInstance first() {
            return members.first();
        }

        public Stream<TaskInstance> mostUrgentFirst() {
            return members.stream();
        }

        public Stream<TaskInstance> leastUrgentFirst() {
            return members.descendingSet().stream();
        }

        /** In tasks; never quite 0. */
        private double load() {
            return Math.max(load, 1e-3);
        }
    }

    private final Map<Needs, Group> groups = new HashMap<>();
    private final NavigableMap<TaskInstance, Group> byFirst = new TreeMap<>(TaskInstance.MOST_URGENT_FIRST);
    private double coreSeconds;
    private double load;

    /** The instance must have a ticket. Returns whether it is the only one with its needs. */
    boolean add(TaskInstance instance) {
        Ticket ticket = requireNonNull(instance.ticket);
        Group group = groups.computeIfAbsent(ticket.needs(), needs -> new Group());
        boolean alone = group.members.isEmpty();
        if (!alone) {
            byFirst.remove(group.first());
        }
        group.members.add(instance);
        group.load += ticket.load();
        load += ticket.load();
        coreSeconds += instance.coreSeconds();
        byFirst.put(group.first(), group);
        return alone;
    }

    void remove(TaskInstance instance) {
        Ticket ticket = requireNonNull(instance.ticket);
        Group group = requireNonNull(groups.get(ticket.needs()));
        group.members.remove(instance);
        group.load -= ticket.load();
        load -= ticket.load();
        coreSeconds -= instance.coreSeconds();
        if (group.members.isEmpty()) {
            groups.remove(ticket.needs());
        }
        if (byFirst.remove(instance) != null && !group.members.isEmpty()) {
            byFirst.put(group.first(), group);
        }
    }

    public boolean isEmpty() {
        return groups.isEmpty();
    }

    /** At speed 1, as the plan expects. */
    public double coreSeconds() {
        return isEmpty() ? 0 : coreSeconds;
    }

    /** Whether some groups are too far back to be tried. */
    boolean isLong() {
        return groups.size() >= MOST_GROUPS_TRIED;
    }

    /** Gives the first of each group with the group's load. In a very long queue, the most urgent stand for the rest. */
    public void forEachLoad(ObjDoubleConsumer<TaskInstance> action) {
        List<Group> sample =
                byFirst.values().stream().limit(MOST_GROUPS_COUNTED).toList();
        double scale = sample.size() == groups.size()
                ? 1
                : Math.max(1, load / sample.stream().mapToDouble(Group::load).sum());
        sample.forEach(group -> action.accept(group.first(), scale * group.load()));
    }

    /** The most urgent groups, in that order. */
    public Stream<Group> groups() {
        return byFirst.values().stream().limit(MOST_GROUPS_TRIED);
    }

    @Nullable
    TaskInstance mostUrgent() {
        return isEmpty() ? null : byFirst.firstKey();
    }

    @Nullable
    TaskInstance mostUrgent(Predicate<TaskInstance> fits) {
        Iterator<TaskInstance> next = byFirst.keySet().iterator();
        for (int tried = 0; tried < MOST_GROUPS_TRIED && next.hasNext(); tried++) {
            TaskInstance instance = next.next();
            if (fits.test(instance)) {
                return instance;
            }
        }
        return null;
    }

    /** Some of the instances that will wait longest. */
    public List<TaskInstance> leastUrgent(int most) {
        List<TaskInstance> found = new ArrayList<>();
        for (Iterator<Group> next = byFirst.descendingMap().values().iterator();
                next.hasNext() && found.size() < most; ) {
            next.next().leastUrgentFirst().limit(most - found.size()).forEach(found::add);
        }
        return found;
    }
}
