package dev.farflow.internal.core.task;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Redo;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Task;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A task at one site. A task has one instance, and one more for each site at which the plan repeats it. */
@SuppressWarnings("EnumOrdinal") // The history is packed into a number that is never stored.
public final class TaskInstance {
    public static final Comparator<TaskInstance> MOST_URGENT_FIRST =
            (a, b) -> a.rank != b.rank ? Double.compare(b.rank, a.rank) : Integer.compare(a.number, b.number);

    private static final int BITS_PER_STATE = 4;

    private final int number;
    private final int task;
    private final Task definition;

    /** Told whenever the instance becomes finished or unfinished. */
    private final Consumer<TaskInstance> watcher;

    private TaskState state = TaskState.BLOCKED;

    /** The last 16 states, each as its ordinal plus one, with the newest in the lowest bits. */
    private long history = TaskState.BLOCKED.ordinal() + 1L;

    /** Counts the changes of state. A request or timer lapses when this moves on. */
    private int generation;

    private StoreSpec store;
    private @Nullable ClusterNode node;

    // As the plan in force expects them. Neither may change while the instance is gathering or queued.
    double rank;
    double seconds;

    /** While it is queued, which other sites may take it. */
    Offer offer = Offer.NONE;

    /** Its place in its site's queue, while it is gathering or queued. */
    ReadyQueue.@Nullable Ticket ticket;

    /** The size of its inputs once it has been ready at a site that needs to know, and until then negative. */
    long inputBytes = -1;
    /** At speed 1: what it should be allowed, after an attempt that a time limit cut off. */
    double leastSeconds;
    /** At speed 1: a time limit that it has proved too long for. */
    double exceededLimit;

    boolean startedOnFreshNode;
    /** Set once its task is no longer done. */
    @Nullable
    Redo redo;

    /** Set from when it is ready to run with others until they have all ended, or have taken a step back. */
    @Nullable
    Gang gang;

    int lostNodes;
    int missingInputs;
    long attempt;
    int commandFailures;
    int systemFaults;
    int spoiledInputs;
    boolean isolated;
    boolean started;

    /** It has been moved for want of room or of a node, so it must not follow its input back. */
    boolean sentAway;

    boolean succeeded;
    double startedAt;

    TaskInstance(int number, int task, Task definition, StoreSpec store, Consumer<TaskInstance> watcher) {
        this.number = number;
        this.task = task;
        this.definition = definition;
        this.store = store;
        this.watcher = watcher;
    }

    /** Throws, with the instance's history, unless {@link TaskState} allows the move. */
    void enter(TaskState next) {
        checkState(state.leadsTo(next), "a task cannot go from %s to %s: %s", state, next, this);
        boolean wasUnfinished = isUnfinished();
        if (next != state) {
            history = (history << BITS_PER_STATE) | (next.ordinal() + 1);
        }
        state = next;
        generation++;
        missingInputs = 0;
        if (isUnfinished() != wasUnfinished) {
            watcher.accept(this);
        }
    }

    /** Has it prefer the node of this store. */
    void placeAt(StoreSpec preferred) {
        store = preferred;
    }

    void bind(ClusterNode to) {
        node = to;
        store = to.spec().store();
    }

    public TaskState state() {
        return state;
    }

    public boolean isUnfinished() {
        return state != TaskState.DONE && state != TaskState.FAILED && state != TaskState.CANCELLED;
    }

    int generation() {
        return generation;
    }

    /** Unique in the run. */
    public int number() {
        return number;
    }

    public int task() {
        return task;
    }

    /** A leader asks for its whole gang until that has started. */
    public Demand demand() {
        return gang != null && leadsGang() && state != TaskState.RUNNING ? gang.demand : definition.demand();
    }

    public boolean leadsGang() {
        return gang != null && gang.leader.number == number;
    }

    /** That of the node which it prefers, has or last had. */
    public StoreSpec store() {
        return store;
    }

    public int site() {
        return store.site();
    }

    /** Where it has its slots, or last had. */
    public ClusterNode node() {
        return requireNonNull(node);
    }

    /** Its expected time at a site of speed 1. */
    public double seconds() {
        return seconds;
    }

    public double coreSeconds() {
        return demand().cores() * seconds;
    }

    public boolean hasStarted() {
        return started;
    }

    /** For an attempt that was sent ahead, when it is expected to start. */
    public double startedAt() {
        return startedAt;
    }

    /** With its history, for an internal error's message. */
    @Override
    public String toString() {
        Deque<String> states = new ArrayDeque<>();
        for (long left = history; left != 0; left >>>= BITS_PER_STATE) {
            states.push(TaskState.values()[(int) (left & ((1 << BITS_PER_STATE) - 1)) - 1].name());
        }
        return "task " + definition.id() + " on " + store.name() + " went through " + String.join(", ", states);
    }
}
