package dev.farflow.internal.core;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.coordinator.PlatformModel;
import dev.farflow.internal.coordinator.WorkflowModel;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.PoolSpec;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.graph.TaskBatch;
import dev.farflow.internal.core.graph.TaskSpec;
import dev.farflow.internal.core.reuse.RecoveredState;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.RemainingProblem;
import dev.farflow.internal.plan.RevisedPlan;
import dev.farflow.internal.plan.RunSnapshot;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.protocol.ViewReport;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Network;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Drives the core by hand: the test says what happens next, and reads the core's answers as short sentences. */
final class ScriptedRun {
    private final List<Task> tasks = new ArrayList<>();
    private final List<String> nodeNames = new ArrayList<>();
    private final Map<Integer, Long> repeats = new HashMap<>();
    private final Map<String, Long> ids = new HashMap<>();
    private final Map<Integer, Map<String, Long>> stores = new HashMap<>();
    private final Set<Integer> awaited = new HashSet<>();
    private final Map<Integer, Integer> underWay = new HashMap<>();
    private final Map<String, InputFile> hosted = new HashMap<>();
    private Platform platform;
    private Workflow workflow;
    private PlatformModel model;
    private boolean staysOpen;
    private boolean keepGoing;
    private boolean adapt;
    private RunSnapshot snapshot;
    private Plan.Following following = Plan.Following.FIXED;
    final List<String> removedKeys = new ArrayList<>();
    Scheduler scheduler;

    /** Sites a and b have two nodes of one slot, and c has one, which is remote. Inputs are at a, and results stay. */
    ScriptedRun() {
        this(Node.NO_CAP);
    }

    /** The cap is on the stores of b. */
    ScriptedRun(long cap) {
        List<Site> sites = new ArrayList<>();
        for (String name : List.of("a", "b", "c")) {
            int site = sites.size();
            List<Node> nodes = IntStream.range(0, site < 2 ? 2 : 1)
                    .mapToObj(i -> new Node(
                            2 * site + i,
                            site,
                            name + (i + 1),
                            1,
                            0,
                            Map.of(),
                            site == 2,
                            site == 1 ? cap : Node.NO_CAP))
                    .toList();
            sites.add(new Site(site, name, nodes, 1, new Location("sites", 0)));
        }
        platform = new Platform(sites, Network.DEFAULT, 0, false, false);
    }

    /** Adds a task, planned on a node, whose one output is its id in capitals. */
    ScriptedRun task(String id, String node, String... inputs) {
        tasks.add(new Task(
                id,
                id,
                Command.of(""),
                List.of(inputs),
                List.of(),
                List.of(id.toUpperCase(Locale.ROOT)),
                List.of(),
                Demand.ONE_CORE,
                Policy.DEFAULT,
                Estimate.UNKNOWN,
                new Location("script", 0)));
        nodeNames.add(node);
        return this;
    }

    ScriptedRun alsoAt(String... sites) {
        repeats.put(
                tasks.size() - 1,
                Arrays.stream(sites)
                        .mapToLong(site -> SiteSets.only(
                                platform.findSite(site).orElseThrow().index()))
                        .sum());
        return this;
    }

    /** Has the last task wait for another, with no file between. */
    ScriptedRun after(String id) {
        Task last = tasks.remove(tasks.size() - 1);
        tasks.add(new Task(
                last.id(),
                last.kind(),
                last.command(),
                last.inputs(),
                last.helpers(),
                last.outputs(),
                List.of(id),
                last.demand(),
                last.policy(),
                last.estimate(),
                last.location()));
        return this;
    }

    /** Declares the last task's time. */
    ScriptedRun taking(double seconds) {
        Task last = tasks.remove(tasks.size() - 1);
        tasks.add(IdealRun.task(
                last.id(), last.inputs(), last.outputs(), new Estimate(OptionalDouble.of(seconds), List.of())));
        return this;
    }

    ScriptedRun withLeftover(String file, String content, String node) {
        stores.put(
                node(node).index(),
                Map.of(ReplicaKey.of(file, version(content)), version(content).bytes()));
        return this;
    }

    ScriptedRun withResultsComingHome() {
        platform = new Platform(platform.sites(), platform.network(), 0, false, true);
        return this;
    }

    /** A killed run has left the last task running on the node. */
    ScriptedRun underWayOn(String node) {
        underWay.put(tasks.size() - 1, node(node).index());
        return this;
    }

    ScriptedRun awaiting(String... nodes) {
        Arrays.stream(nodes).forEach(name -> awaited.add(node(name).index()));
        return this;
    }

    /** Gives site b a file system such as Gfarm, or a shared disk. */
    ScriptedRun withStorageAtB(String storage) {
        List<Site> sites = new ArrayList<>(platform.sites());
        Site b = sites.get(1);
        sites.set(
                1,
                new Site(
                        1,
                        b.name(),
                        b.nodes(),
                        b.shapes(),
                        1,
                        null,
                        null,
                        null,
                        storage,
                        ConfinementRule.NONE,
                        b.software(),
                        null,
                        b.location()));
        platform = platform.withSites(sites);
        return this;
    }

    /** An input that lies in site b's distributed file system, on this host. */
    ScriptedRun withInputOn(String path, String host) {
        hosted.put(path, new InputFile(1, false, Set.of("b"), Set.of("b/" + host)));
        return this;
    }

    ScriptedRun pinAllTo(String site) {
        tasks.replaceAll(task -> new Task(
                task.id(),
                task.kind(),
                task.command(),
                task.inputs(),
                task.helpers(),
                task.outputs(),
                task.after(),
                task.demand(),
                new Policy(List.of(site), 0, null, false),
                task.estimate(),
                task.location()));
        return this;
    }

    ScriptedRun withOpenGraph() {
        staysOpen = true;
        return this;
    }

    ScriptedRun keepGoing() {
        keepGoing = true;
        return this;
    }

    ScriptedRun adapting() {
        adapt = true;
        return this;
    }

    ScriptedRun onDemand() {
        following = Plan.Following.ON_DEMAND;
        return this;
    }

    List<String> begin() {
        workflow = new Workflow(
                "script",
                Path.of("/"),
                tasks,
                List.of(),
                path -> Optional.of(hosted.getOrDefault(path, new InputFile(1, true, Set.of()))));
        Plan plan = new Plan(
                "script",
                following,
                nodeNames.stream().mapToInt(name -> node(name).site()).toArray(),
                nodeNames.stream().mapToInt(name -> node(name).index()).toArray(),
                IntStream.range(0, tasks.size())
                        .mapToLong(task -> repeats.getOrDefault(task, 0L))
                        .toArray());
        Map<Integer, Version> inputs = IntStream.range(0, workflow.fileCount())
                .filter(file -> workflow.producer(file) == Workflow.NO_TASK)
                .boxed()
                .collect(Collectors.toMap(file -> file, file -> version("input")));
        model = new PlatformModel(platform);
        scheduler = new Scheduler(
                model.topology(platform.resultsComeHome()),
                new Scheduler.Options(keepGoing, following == Plan.Following.ON_DEMAND, adapt),
                Measurements.NONE);
        model.stores().forEach(store -> happen(new Event.StoreAdded(store)));
        for (Node node : platform.nodes()) {
            NodeSpec spec = model.node(node.index(), node.index(), "");
            if (awaited.contains(node.index())) {
                happen(new Event.PoolAdded(
                        new PoolSpec(node.site(), List.of(node.index()), node.size(), NodeSpec.NEVER, false)));
                happen(new Event.NodeExpected(node.index()));
            } else {
                happen(new Event.NodeJoined(spec, stores.getOrDefault(node.index(), Map.of())));
            }
        }
        Problem problem = Problem.of(workflow, platform);
        List<String> first = happen(new Event.TasksAdded(
                WorkflowModel.batch(problem, model),
                WorkflowModel.advice(problem, plan),
                new RecoveredState(inputs, Map.of(), Map.of(), Map.of(), underWay)));
        if (!staysOpen) {
            happen(new Event.GraphClosed());
        }
        return first;
    }

    /** At first, a node's id is its number in the platform. */
    List<String> join(String node, int id, Map<String, Long> holdings) {
        return happen(new Event.NodeJoined(model.node(id, node(node).index(), ""), holdings));
    }

    /** A batch node joins on a host with this name. */
    List<String> joinOn(String node, String host) {
        return happen(
                new Event.NodeJoined(model.node(node(node).index(), node(node).index(), host), Map.of()));
    }

    /** Adds a task that reads a file and writes none. It is planned on a node, and must run at that site. */
    List<String> grow(String id, String node, String input) {
        Task task = IdealRun.task(id, List.of(input), List.of(), Estimate.UNKNOWN);
        tasks.add(task);
        TaskSpec spec = new TaskSpec(
                task,
                new int[] {workflow.findFile(input).orElseThrow()},
                new int[0],
                new int[0],
                SiteSets.only(node(node).site()));
        TaskAdvice advice = new TaskAdvice(
                1,
                new long[0],
                List.of(new TaskAdvice.Placement(node(node).site(), node(node).index(), 1)));
        return happen(new Event.TasksAdded(
                new TaskBatch(List.of(), List.of(spec)),
                List.of(advice),
                new RecoveredState(Map.of(), Map.of(), Map.of(), Map.of(), Map.of())));
    }

    /** Ends an attempt, named by the sentence that began it, with an output of this content. */
    List<String> succeed(String start, String content) {
        return succeed(start, content, 1);
    }

    List<String> succeed(String start, String content, double seconds) {
        return happen(new Event.AttemptEnded(
                ids.get(start),
                Wire.AttemptOutcome.SUCCEEDED,
                List.of(version(content)),
                seconds,
                "",
                0,
                "",
                ViewReport.getDefaultInstance(),
                null,
                null));
    }

    List<String> end(String start, Wire.AttemptOutcome outcome) {
        return happen(new Event.AttemptEnded(
                ids.get(start), outcome, List.of(), 1, "", 0, "", ViewReport.getDefaultInstance(), null, null));
    }

    List<String> end(String transfer, Wire.TransferOutcome outcome, long bytes) {
        return happen(new Event.TransferEnded(ids.get(transfer), outcome, Map.of(Wire.Route.Kind.DIRECT, bytes), ""));
    }

    List<String> arrive(String transfer, long bytes) {
        return end(transfer, Wire.TransferOutcome.VERIFIED, bytes);
    }

    List<String> lose(String file, String content, String node) {
        return happen(new Event.ReplicaLost(
                node(node).index(), workflow.findFile(file).orElseThrow(), version(content)));
    }

    /** Answers the last request for a plan with one that has every task at the site. */
    List<String> replanAllAt(String site) {
        int index = platform.findSite(site).orElseThrow().index();
        RevisedPlan revised = new RemainingProblem(Problem.of(workflow, platform), snapshot).plan((rest, sites) -> {
            Arrays.fill(sites, index);
            int[] nodes = new int[sites.length];
            Arrays.fill(nodes, node(site + 1).index());
            return new Plan("script", Plan.Following.FIXED, sites, nodes, new long[sites.length]);
        });
        return happen(new Event.Replanned(WorkflowModel.advice(revised.problem(), revised.plan())));
    }

    List<String> waitOut() {
        return happen(new Event.TimerFired(ids.get("wait")));
    }

    List<String> happen(Event event) {
        return read(scheduler.handle(event));
    }

    private static Version version(String content) {
        return new Version(content, content.length(), 0644);
    }

    private Node node(String name) {
        return platform.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private String describe(Action.Copy copy) {
        String path = workflow.path(copy.file());
        if (copy.isDelivery()) {
            return "deliver " + path
                    + (copy.isFromPeer() ? " from " + copy.sender().name() : "");
        } else if (copy.to().kind() == StoreSpec.Kind.STORAGE) {
            return "upload " + path + " from " + copy.node().name();
        }
        return copy.isFromPeer()
                ? "send " + path + " from " + copy.sender().name() + " to "
                        + copy.node().name()
                : "load " + path + " on " + copy.node().name();
    }

    private List<String> read(List<Action> actions) {
        List<String> sentences = new ArrayList<>();
        BiConsumer<String, Long> say = (sentence, id) -> {
            sentences.add(sentence);
            ids.put(sentence, id);
        };
        for (Action action : actions) {
            if (action instanceof Action.Start start) {
                say.accept(
                        (start.behind() == 0 ? "start " : "queue ")
                                + tasks.get(start.task()).id() + " on "
                                + start.node().name(),
                        start.id());
            } else if (action instanceof Action.Copy copy) {
                say.accept(describe(copy), copy.id());
            } else if (action instanceof Action.Remove remove) {
                removedKeys.add(remove.key());
            } else if (action instanceof Action.SetTimer timer) {
                say.accept("wait", timer.id());
            } else if (action instanceof Action.Replan replan) {
                snapshot = replan.snapshot();
                sentences.add("plan again");
            } else if (action instanceof Action.Recall recall) {
                sentences.add("recall " + recall.node().name());
            } else if (action instanceof Action.Stop stop) {
                sentences.add("stop on " + stop.node().name());
            }
        }
        return sentences;
    }
}
