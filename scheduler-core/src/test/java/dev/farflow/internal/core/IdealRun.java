package dev.farflow.internal.core;

import static com.google.common.base.Preconditions.checkState;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.coordinator.PlatformModel;
import dev.farflow.internal.coordinator.WorkflowModel;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.reuse.RecoveredState;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.RemainingProblem;
import dev.farflow.internal.plan.RevisedPlan;
import dev.farflow.internal.protocol.ViewReport;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Link;
import dev.farflow.internal.site.Network;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Drives the real core and the real planner on a simulated clock, with agents that do just as they are told. */
final class IdealRun {
    static final PlanOptions AUTO = new PlanOptions("auto", PlanOptions.DEFAULT_SEED);
    private static final double TICK_SECONDS = 0.1;
    private static final double PLANNING_SECONDS = 0.7;
    private static final double GIVE_UP_SECONDS = 100_000;

    private record Due(double time, long order, Supplier<List<Event>> events) {}

    private final Problem problem;
    private final Function<Task, Estimate> truth;
    private final PriorityQueue<Due> calendar =
            new PriorityQueue<>(Comparator.comparingDouble(Due::time).thenComparingLong(Due::order));
    private final Map<Network.Pair, Double> linkFreeAt = new HashMap<>();
    private final double[] work;
    private long posted;
    double now;
    Outcome outcome;
    Measurements measurements;
    int starts;
    int removals;
    /** For each tenth of the tasks: the events up to its end, and the nanoseconds that the core spent on them. */
    final long[] events = new long[10];

    final long[] nanos = new long[10];

    private final IdealQueue queue;

    IdealRun(Problem problem, Plan plan, boolean adapt, Function<Task, Estimate> truth) {
        this(problem, plan, adapt, truth, new IdealQueue(0));
    }

    /** Runs a plan to its end; {@code truth} says what each task really takes and writes. */
    IdealRun(Problem problem, Plan plan, boolean adapt, Function<Task, Estimate> truth, IdealQueue queue) {
        this.problem = problem;
        this.truth = truth;
        this.queue = queue;
        work = new double[problem.siteCount()];
        PlatformModel platform = new PlatformModel(problem.platform());
        Scheduler scheduler = new Scheduler(
                platform.topology(problem.results().anyComesHome()),
                new Scheduler.Options(false, plan.following() == Plan.Following.ON_DEMAND, adapt),
                problem.measurements());
        platform.stores().forEach(store -> scheduler.handle(new Event.StoreAdded(store)));
        queue.open(this, problem.platform(), platform).forEach(scheduler::handle);
        Map<Integer, Version> inputs = IntStream.range(0, problem.workflow().fileCount())
                .filter(file -> problem.workflow().producer(file) == Workflow.NO_TASK)
                .boxed()
                .collect(Collectors.toMap(file -> file, file -> new Version("given", problem.bytes(file), 0644)));
        scheduler
                .handle(new Event.TasksAdded(
                        WorkflowModel.batch(problem, platform),
                        WorkflowModel.advice(problem, plan),
                        new RecoveredState(inputs, Map.of(), Map.of(), Map.of(), Map.of())))
                .forEach(this::carryOut);
        post(0, new Event.GraphClosed());
        tickAt(0);
        while (!scheduler.isFinished()) {
            Due due = calendar.remove();
            now = due.time();
            checkState(now < GIVE_UP_SECONDS, "the run does not end");
            due.events().get().forEach(event -> handle(scheduler, event));
        }
        queue.close();
        outcome = scheduler.outcome();
        measurements = scheduler.measurements();
    }

    private void tickAt(double time) {
        at(time, () -> {
            tickAt(time + TICK_SECONDS);
            return List.of(new Event.Tick(time));
        });
    }

    private void handle(Scheduler scheduler, Event event) {
        int tenth = (int) Math.min(9, 10L * starts / problem.workflow().taskCount());
        long before = System.nanoTime();
        List<Action> actions = scheduler.handle(event);
        nanos[tenth] += System.nanoTime() - before;
        events[tenth]++;
        actions.forEach(this::carryOut);
    }

    /** In core seconds, with the attempts that were cut off left out. */
    double work() {
        return outcome.work().taskSeconds();
    }

    static Task task(String id, List<String> inputs, List<String> outputs, Estimate estimate) {
        return new Task(
                id,
                id,
                Command.of(""),
                inputs,
                List.of(),
                outputs,
                List.of(),
                Demand.ONE_CORE,
                Policy.DEFAULT,
                estimate,
                new Location("ideal", 0));
    }

    static Estimate estimate(double seconds, Long... outputBytes) {
        return new Estimate(OptionalDouble.of(seconds), List.of(outputBytes));
    }

    /** On sites with the default links, where results stay. */
    static Problem problem(List<Task> tasks, int sites, int slots, Measurements measurements) {
        return Problem.of(
                new Workflow("ideal", Path.of("/"), tasks, List.of(), path -> Optional.empty()),
                new Platform(Platform.uniform(sites, slots).sites(), Network.DEFAULT, 0, false, false),
                measurements);
    }

    long bytes() {
        return outcome.traffic().crossSiteBytes();
    }

    double leastShareOfWork() {
        return Arrays.stream(work).min().orElseThrow() / Arrays.stream(work).sum();
    }

    private void carryOut(Action action) {

        if (action instanceof Action.Start start) {
            Estimate real = truth.apply(problem.workflow().task(start.task()));
            double seconds = real.seconds().orElseThrow()
                    / problem.platform().site(start.node().site()).speed();
            work[start.node().site()] += seconds;
            starts++;
            List<Version> outputs = real.outputBytes().stream()
                    .map(bytes -> new Version("made", bytes, 0644))
                    .toList();
            postFrom(
                    start.node(),
                    now + seconds,
                    new Event.AttemptEnded(
                            start.id(),
                            Wire.AttemptOutcome.SUCCEEDED,
                            outputs,
                            seconds,
                            "",
                            0,
                            "",
                            ViewReport.getDefaultInstance(),
                            null,
                            null));
        } else if (action instanceof Action.Copy copy) {
            postFrom(
                    copy.node(),
                    arrival(copy),
                    new Event.TransferEnded(
                            copy.id(),
                            Wire.TransferOutcome.VERIFIED,
                            Map.of(Wire.Route.Kind.DIRECT, copy.version().bytes()),
                            ""));
        } else if (action instanceof Action.Replan replan) {
            RevisedPlan revised = new RemainingProblem(problem, replan.snapshot())
                    .plan((rest, sites) -> Planner.replan(rest, AUTO, sites));
            post(now + PLANNING_SECONDS, new Event.Replanned(WorkflowModel.advice(revised.problem(), revised.plan())));
        } else if (action instanceof Action.SetTimer timer) {
            post(now + timer.seconds(), new Event.TimerFired(timer.id()));
        } else if (action instanceof Action.RequestNode request) {
            queue.request(request.store().id());
        } else if (action instanceof Action.ReleaseNode release) {
            queue.release(release.store().id());
        } else if (action instanceof Action.Remove) {
            removals++;
        }
    }

    /** A link carries one file at a time, and a copy within a site takes no time. */
    private double arrival(Action.Copy copy) {
        Network.Pair pair = new Network.Pair(copy.from().site(), copy.to().site());
        if (pair.from() == pair.to()) {
            return now;
        }
        Link link = problem.platform().network().link(pair.from(), pair.to());
        double sent = Math.max(now, linkFreeAt.getOrDefault(pair, 0.0))
                + copy.version().bytes() / link.bytesPerSecond();
        linkFreeAt.put(pair, sent);
        return sent + link.latencySeconds();
    }

    private void post(double time, Event event) {
        at(time, () -> List.of(event));
    }

    private void postFrom(NodeSpec node, double time, Event event) {
        at(time, () -> queue.isLive(node) ? List.of(event) : List.of());
    }

    void at(double time, Supplier<List<Event>> events) {
        calendar.add(new Due(time, posted++, events));
    }
}
