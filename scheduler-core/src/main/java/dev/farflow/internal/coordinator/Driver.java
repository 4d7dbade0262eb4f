package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import java.io.IOException;
import java.util.List;

/** Gives the core its events and has its actions carried out, with a commit of the journal wherever one must come first. */
public final class Driver {
    /** What the actions act on. The fault simulation has its own. */
    public interface Effects {
        void record(Action.Entry entry) throws IOException;

        void commit() throws IOException;

        /** Whether the journal has an earlier delivery of this result. */
        boolean wasDelivered(int file);

        void send(Action.Order order) throws IOException;

        /** For the other actions: timers, requests for nodes, software and plans, and words to the user. */
        void perform(Action action);
    }

    private final Scheduler scheduler;
    private final Effects effects;
    private boolean hasUncommittedEntries;

    public Driver(Scheduler scheduler, Effects effects) {
        this.scheduler = scheduler;
        this.effects = effects;
    }

    /** Returns whether any action followed. */
    public boolean handle(Event event) throws IOException {
        List<Action> actions = scheduler.handle(event);
        for (Action action : actions) {
            if (action instanceof Action.Entry entry) {
                effects.record(entry);
                hasUncommittedEntries = true;
            } else if (action instanceof Action.Order order) {
                if (hasUncommittedEntries && destroysSomething(order)) {
                    commit();
                }
                effects.send(order);
            } else {
                effects.perform(action);
            }
        }
        return !actions.isEmpty();
    }

    /** The core takes a tick to mean that all its records so far are committed. */
    public boolean tick(double elapsedSeconds) throws IOException {
        commit();
        return handle(new Event.Tick(elapsedSeconds));
    }

    private void commit() throws IOException {
        effects.commit();
        hasUncommittedEntries = false;
    }

    /** Before such an order the journal must hold what justifies it, or a restart would look for what is gone. */
    private boolean destroysSomething(Action.Order order) {
        return order instanceof Action.Remove
                || (order instanceof Action.Copy copy && copy.isDelivery() && effects.wasDelivered(copy.file()));
    }
}
