package dev.farflow.internal.core.task;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.ReplicaRequest;
import dev.farflow.internal.core.replica.TransferScheduler;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Takes each instance from BLOCKED to RUNNING, and back when what it needs is lost. */
public final class Lifecycle {
    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final StepQueue steps;
    private final TransferScheduler transfers;
    private final Dispatcher dispatcher;
    private final RunningAttempts attempts;
    private final WaitingRequests waiting;
    private final ReusedTasks reused;
    private final FetchPolicy fetching;
    private final NodeSelector selector;
    private final MissingFiles missing;
    private final ResultRequests results;
    private final Uploads uploads;
    private final Installations installations;
    final Gangs gangs;
    /** The instances that hold slots and wait for inputs. */
    private final SetMultimap<ClusterNode, TaskInstance> staging = LinkedHashMultimap.create();

    private boolean halted;

    public Lifecycle(
            RunState state,
            TransferScheduler transfers,
            Dispatcher dispatcher,
            RunningAttempts attempts,
            WaitingRequests waiting,
            ReusedTasks reused,
            NodeSelector selector) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.steps = state.steps();
        this.transfers = transfers;
        this.dispatcher = dispatcher;
        this.attempts = attempts;
        this.waiting = waiting;
        this.reused = reused;
        this.selector = selector;
        fetching = selector.fetching();
        installations = new Installations(state, this);
        gangs = new Gangs(state, reused, selector, this);
        missing = new MissingFiles(state, transfers, reused, waiting);
        results = new ResultRequests(state, transfers, waiting, this);
        uploads = new Uploads(state, transfers, this::uploaded);
    }

    public Installations installations() {
        return installations;
    }

    /** Adds a batch to the graph, reuses what it can of it, and sets the rest going, most urgent first. */
    public void add(Event.TasksAdded added) {
        int first = graph.taskCount();
        graph.add(added.batch());
        gangs.add(graph.fileCount() - added.batch().files().size());
        catalog.addFiles(added.past());
        tasks.add(added.advice());
        reused.add(added.past());
        added.past().inputs().keySet().forEach(steps::touch);
        added.past().claims().forEach((task, store) -> claim(task, cluster.store(store)));
        int[] batch = IntStream.range(first, graph.taskCount()).toArray();
        cancel(added.cancelled());
        cancel(Arrays.stream(batch)
                .filter(task -> Arrays.stream(graph.parents(task)).anyMatch(tasks::isCancelled))
                .boxed()
                .toList());
        if (halted) {
            return;
        }
        Deque<Integer> ready = new ArrayDeque<>();
        Arrays.stream(batch).filter(tasks::areParentsSettled).forEach(ready::add);
        for (Integer task = ready.poll(); task != null; task = ready.poll()) {
            if (reused.tryReusing(task)) {
                Arrays.stream(graph.writes(task)).forEach(results::request);
                resumeUploads(task);
                Arrays.stream(graph.children(task))
                        .filter(tasks::areParentsSettled)
                        .forEach(ready::add);
            }
        }
        setGoing(batch);
    }

    /** The attempt runs there already, so the instance stays there and is first in line for the slots that it holds. */
    private void claim(int task, StoreSpec store) {
        TaskInstance instance = Objects.requireNonNullElse(tasks.at(task, store.site()), tasks.first(task));
        instance.placeAt(store);
        instance.started = true;
        instance.rank = Double.POSITIVE_INFINITY;
        gangs.useFiles(task);
    }

    private void setGoing(int[] blockedTasks) {
        Arrays.stream(blockedTasks)
                .mapToObj(tasks::of)
                .flatMap(List::stream)
                .filter(TaskInstance::isUnfinished)
                .sorted(TaskInstance.MOST_URGENT_FIRST)
                .forEach(this::setGoing);
    }

    private void setGoing(TaskInstance instance) {
        if (tasks.areParentsSettled(instance.task()) && !reused.isPossible(instance.task())) {
            gather(instance);
        } else if (!halted && !reused.isPossible(instance.task())) {
            installations.begin(instance);
            Arrays.stream(graph.reads(instance.task())).forEach(file -> prefetch(instance, file));
        }
    }

    /** Stops these tasks and all that depend on them, for good. */
    public void cancel(List<Integer> roots) {
        Deque<Integer> pending = new ArrayDeque<>(roots);
        for (Integer task = pending.poll(); task != null; task = pending.poll()) {
            if (!tasks.isCancelled(task)) {
                tasks.setCancelled(task);
                for (TaskInstance instance : withdrawAll(task)) {
                    instance.enter(TaskState.CANCELLED);
                }
                Arrays.stream(graph.children(task)).forEach(pending::add);
            }
        }
    }

    /** Moves tasks that have not started to where their advice now places them. */
    public void relocate(int[] open) {
        for (int task : open) {
            withdrawAll(task);
            tasks.relocate(task);
        }
        setGoing(open);
    }

    /** Takes an unfinished instance out of whatever it is doing, and has it start over near this store. */
    public void move(TaskInstance instance, StoreSpec to) {
        int from = instance.site();
        withdraw(instance);
        instance.placeAt(to);
        instance.sentAway |= to.site() != from;
        setGoing(instance);
        reviewIfLeft(instance, from);
    }

    /** Has the unfinished instances that pass the test start over, most urgent first. It looks at every task. */
    public void restart(Predicate<TaskInstance> which) {
        tasks.all()
                .filter(TaskInstance::isUnfinished)
                .filter(which)
                .sorted(TaskInstance.MOST_URGENT_FIRST)
                .toList()
                .forEach(instance -> move(instance, instance.store()));
    }

    /** For when a site can no longer get some kind of node: moves the instances that it cannot serve any more. */
    public void leaveIfUnserved(int site) {
        restart(instance ->
                instance.site() == site && instance.state() != TaskState.RUNNING && !selector.isServed(instance, site));
    }

    /** Has the instances that wait on the node for their inputs start over. */
    public void unstage(ClusterNode node) {
        List.copyOf(staging.get(node)).forEach(instance -> move(instance, instance.store()));
    }

    /** Sends a task's outputs toward their readers, and sets going the children that waited only for it. */
    void settled(int task) {
        for (int file : graph.writes(task)) {
            // A result is asked for first, so that it goes straight to its place and needs no room in a store there.
            results.request(file);
            for (int reader : graph.readers(file)) {
                tasks.of(reader).forEach(instance -> prefetch(instance, file));
            }
        }
        unblockChildren(task);
    }

    /** Has a task's outputs uploaded to the storage of the site that has made them, if it has one. */
    void upload(int task, int site) {
        uploads.request(task, site);
    }

    /** An earlier run may have ended between a task and the upload of its outputs. */
    private void resumeUploads(int task) {
        reused.lastSuccess(task)
                .ifPresent(
                        last -> cluster.topology().findSite(last.site()).ifPresent(site -> uploads.resume(task, site)));
    }

    private void uploaded(int task) {
        if (tasks.isSettled(task)) {
            unblockChildren(task);
        }
    }

    private void unblockChildren(int task) {
        for (int child : graph.children(task)) {
            if (tasks.areParentsSettled(child)) {
                unblock(child);
            }
            gangs.wake(child);
        }
    }

    private void unblock(int task) {
        if (reused.tryReusing(task)) {
            steps.next(() -> settled(task));
            return;
        }
        for (TaskInstance instance : tasks.of(task)) {
            if (instance.state() == TaskState.BLOCKED) {
                gather(instance);
            }
        }
    }

    private void prefetch(TaskInstance instance, int file) {
        if (!halted
                && instance.state() == TaskState.BLOCKED
                && !fetching.fetchesLate(instance.site())
                && !graph.staysWithInput(instance.task())
                && !reused.isPossible(instance.task())
                && catalog.isKnown(file)
                && catalog.needsStaging(file)) {
            transfers.request(new ReplicaRequest(
                    file, ReplicaRequest.Scope.SITE, instance.store(), new InputRequester(this, instance)));
        }
    }

    /** Has a file put in the workflow's folder, though it is no result. */
    public void deliver(int file) {
        gangs.store(file);
        results.deliver(file);
    }

    /** Call it when a file may have lost a replica, so that a result that had no other is made again. */
    public void replicaLost(int file) {
        transfers.review(file);
        if (!catalog.isKept(file)) {
            results.request(file);
        }
    }

    /** Chooses a site for an instance that holds no slots and is not queued for any, and requests its inputs there. */
    void gather(TaskInstance ready) {
        Gang gang = ready.gang;
        if (gang != null && !ready.leadsGang()) {
            return;
        }
        dispatcher.remove(ready);
        ready.enter(TaskState.BLOCKED);
        if (gang != null) {
            gangs.disband(gang);
        }
        TaskInstance instance = halted || awaitsUploads(ready.task()) ? null : gangs.form(ready);
        if (instance != null && instance.leadsGang()) {
            queueWhenGathered(instance);
        } else if (instance != null) {
            gatherAlone(instance);
        }
    }

    boolean awaitsUploads(int task) {
        return uploads.holdBack(task);
    }

    /** For a blocked instance. */
    void place(TaskInstance instance, StoreSpec store) {
        int from = instance.site();
        instance.placeAt(store);
        reviewIfLeft(instance, from);
    }

    private void gatherAlone(TaskInstance instance) {
        int from = instance.site();
        StoreSpec store = selector.storeFor(instance);
        if ((store == null || store.site() != from) && isSpareRepeat(instance)) {
            instance.enter(TaskState.DONE);
            instance.started = instance.succeeded;
            reviewOutputs(instance);
        } else if (store == null) {
            fail(instance, selector.whyNone(instance));
        } else {
            instance.placeAt(store);
            if (!installations.holdBack(instance)) {
                queueWhenGathered(instance);
            }
            reviewIfLeft(instance, from);
        }
    }

    private void queueWhenGathered(TaskInstance instance) {
        if (awaitInputs(instance, TaskState.GATHERING)) {
            instance.enter(TaskState.QUEUED);
            instance.placeAt(selector.withMostInput(instance));
            dispatcher.add(instance, selector.offerOf(instance));
        } else {
            dispatcher.addGathering(instance);
        }
    }

    /** Whether the instance's outputs are to be had from another instance of its task. */
    private boolean isSpareRepeat(TaskInstance instance) {
        List<TaskInstance> all = tasks.of(instance.task());
        boolean coming = all.stream().anyMatch(other -> other.number() != instance.number() && other.isUnfinished());
        boolean made = tasks.isSettled(instance.task())
                && Arrays.stream(graph.writes(instance.task())).allMatch(catalog::isReachable);
        return coming || (made && all.size() > 1);
    }

    void fail(TaskInstance instance, Failure failure) {
        if (instance.gang != null) {
            gangs.ruleOutReuse(instance);
            withdraw(instance);
        }
        instance.enter(TaskState.FAILED);
        steps.fail(failure);
        reviewOutputs(instance);
    }

    private void reviewIfLeft(TaskInstance instance, int site) {
        if (instance.site() != site) {
            reviewOutputs(instance);
        }
    }

    /** Readers that counted on this instance to make a file at their site may have to fetch it instead. */
    private void reviewOutputs(TaskInstance instance) {
        Arrays.stream(graph.writes(instance.task())).forEach(transfers::review);
    }

    /** Gives slots to queued instances. */
    public void dispatch() {
        dispatcher.dispatch().forEach(this::stage);
    }

    /** Starts a queued instance on a node that takes no other work. */
    public void force(TaskInstance instance, ClusterNode node) {
        dispatcher.assign(instance, node);
        stage(instance);
    }

    void stage(TaskInstance instance) {
        if (instance.state() != TaskState.STAGING) {
            instance.startedOnFreshNode = instance.node().isFresh(steps.now());
        }
        if (awaitInputs(instance, TaskState.STAGING)) {
            staging.remove(instance.node(), instance);
            attempts.start(instance);
        } else {
            staging.put(instance.node(), instance);
        }
    }

    /** Enters a state of waiting for inputs, and says whether they are all there already. */
    private boolean awaitInputs(TaskInstance instance, TaskState state) {
        instance.enter(state);
        InputRequester requester = new InputRequester(this, instance);
        for (int file : instance.gang == null ? graph.reads(instance.task()) : instance.gang.inputs) {
            if (catalog.needsStaging(file)
                    && !transfers.request(
                            new ReplicaRequest(file, scope(instance, file), instance.store(), requester))) {
                instance.missingInputs++;
            }
        }
        return instance.missingInputs == 0;
    }

    private ReplicaRequest.Scope scope(TaskInstance instance, int file) {
        if (instance.state() == TaskState.STAGING) {
            return ReplicaRequest.Scope.STORE;
        }
        return fetching.fetchesLate(instance.site()) && !willBeMadeAt(file, instance.site())
                ? ReplicaRequest.Scope.REACHABLE
                : ReplicaRequest.Scope.SITE;
    }

    boolean willBeMadeAt(int file, int site) {
        TaskInstance maker =
                graph.isInput(file) || fetching.isOnDemand() || halted ? null : tasks.at(graph.producer(file), site);
        return maker != null && maker.isUnfinished();
    }

    /** Takes an instance out of whatever it is doing, with its gang, and leaves it blocked. */
    void withdraw(TaskInstance instance) {
        Gang gang = instance.gang;
        if (gang == null) {
            withdrawAlone(instance);
        } else {
            gang.members.forEach(this::withdrawAlone);
            gangs.disband(gang);
        }
        gangs.wake(instance.task());
    }

    private void withdrawAlone(TaskInstance instance) {
        switch (instance.state()) {
            case GATHERING, QUEUED -> dispatcher.remove(instance);
            case STAGING -> {
                staging.remove(instance.node(), instance);
                dispatcher.release(instance.node(), instance.demand());
            }
            case RUNNING ->
                steps.emit(new Action.Stop(instance.attempt, instance.node().spec()));
            default -> {}
        }
        instance.enter(TaskState.BLOCKED);
    }

    /** Withdraws and returns the task's instances, but for those that have failed or been cancelled. */
    List<TaskInstance> withdrawAll(int task) {
        List<TaskInstance> instances = tasks.of(task).stream()
                .filter(instance -> !instance.state().isFinal())
                .toList();
        instances.forEach(this::withdraw);
        return instances;
    }

    /** Starts nothing more, and stops what runs. An attempt that succeeds all the same still counts. */
    public void halt() {
        if (!halted) {
            halted = true;
            tasks.all()
                    .filter(instance -> instance.isUnfinished() && instance.state() != TaskState.RUNNING)
                    .forEach(this::withdraw);
            attempts.stopAll();
        }
    }

    public boolean isServed(TaskInstance instance, int site) {
        return selector.isServed(instance, site);
    }

    public boolean isHalted() {
        return halted;
    }

    /** For a request that no transfer can satisfy: waits for a node, has the file made again, or fails the run. */
    void obtain(ReplicaRequest request) {
        if (request.requester().isLive()
                && !halted
                && !request.isSatisfied(catalog)
                && !catalog.canReach(request.file(), request.site())) {
            missing.resolve(request).ifPresent(this::gather);
        }
    }

    /** For a request that has to wait until its site has a node. */
    void awaitNode(ReplicaRequest request) {
        waiting.add(request.site(), request);
    }
}
