package dev.farflow.internal.faults;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.Ints;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.Host;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.PoolSpec;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.cluster.Topology;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.graph.TaskBatch;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.graph.TaskSpec;
import dev.farflow.internal.core.reuse.Fingerprint;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.site.Network;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A small workflow and platform drawn at random, and what the tasks really write. */
final class Scenario {
    private static final long MEGABYTE = 1_000_000;

    final Topology topology;
    final TaskGraph graph;
    final boolean keepGoing;
    final boolean adapts;

    /** Many of its tasks are plain and over in a moment, so that they are sent ahead. */
    final boolean brisk;

    /** The last few are those of nodes that may turn up unannounced during a run. */
    final List<StoreSpec> stores = new ArrayList<>();

    final int regularStores;

    /** By store, the node that runs on it. The ids mean nothing. */
    final Map<Integer, NodeSpec> nodes = new TreeMap<>();

    /** Their nodes are started when the core asks for them. */
    final List<PoolSpec> pools = new ArrayList<>();

    private final SplittableRandom random;
    private final List<FileSpec> files = new ArrayList<>();
    private final List<TaskSpec> tasks = new ArrayList<>();
    private final List<Long> sizes = new ArrayList<>();
    private final Map<Version, List<Version>> madeFrom = new HashMap<>();
    private final BitSet editedInputs = new BitSet();
    private int drawnContents;

    /** What really went through each pipe. */
    private final Map<Version, Version> streamed = new HashMap<>();

    /** Its tasks are small and often form chains, so that many can be joined by pipes. */
    private final boolean streams;

    /** The site that confines files, or -1. */
    final int confiningSite;

    /** For each place at which results are published, the stores by which sites reach it. */
    final List<List<Integer>> places = new ArrayList<>();

    /** The stores for publishing that their sites cannot write to. */
    final BitSet blockedStores = new BitSet();

    /** The sites whose data holds other versions of the inputs than those that count. */
    final BitSet staleSites = new BitSet();

    // By file.
    private final BitSet confinedByName = new BitSet();
    private final BitSet released = new BitSet();

    Scenario(SplittableRandom random, boolean brisk) {
        this.brisk = brisk;
        this.random = random;
        streams = random.nextInt(3) == 0;
        List<Topology.SiteSpec> sites = IntStream.range(0, random.nextInt(1, brisk ? 3 : 5))
                .mapToObj(site -> new Topology.SiteSpec(String.valueOf((char) ('a' + site)), 1))
                .toList();
        topology = new Topology(sites, Network.DEFAULT, random.nextInt(sites.size()), random.nextBoolean());
        confiningSite = random.nextBoolean() ? random.nextInt(sites.size()) : -1;
        boolean capped = random.nextBoolean();
        IntStream.range(0, sites.size()).forEach(site -> drawSite(site, capped));
        IntStream.range(0, random.nextInt(3)).forEach(place -> drawPlace());
        regularStores = stores.size();
        drawWorkflow();
        for (int left = random.nextInt(3); left > 0; left--) {
            addNode(random.nextInt(sites.size()), random.nextInt(1, 4), false, StoreSpec.NO_CAP);
        }
        graph = TaskGraph.of(new TaskBatch(files, tasks));
        keepGoing = random.nextBoolean();
        adapts = random.nextInt(3) == 0;
    }

    private void drawSite(int site, boolean capped) {
        stores.add(StoreSpec.ofSite(stores.size(), "files", site, StoreSpec.Kind.USER));
        if (random.nextBoolean()) {
            stores.add(StoreSpec.ofSite(stores.size(), "data", site, StoreSpec.Kind.DATA));
        }
        int slots = random.nextInt(1, 4);
        long cap = capped && random.nextInt(4) > 0 ? random.nextLong(5, 80) * MEGABYTE : StoreSpec.NO_CAP;
        int storage = random.nextInt(4);
        if (storage == 0) {
            stores.add(new StoreSpec(stores.size(), "storage", site, StoreSpec.Kind.STORAGE, true, cap));
        }
        int first = stores.size();
        for (int left = random.nextInt(1, 4); left > 0; left--) {
            addNode(site, random.nextInt(5) == 0 ? random.nextInt(1, 4) : slots, storage == 1, cap);
        }
        List<Integer> workers = IntStream.range(first, stores.size()).boxed().toList();
        int kind = random.nextInt(3);
        if (kind == 1) {
            workers.forEach(store -> addPool(List.of(store), NodeSpec.NEVER, false));
        } else if (kind == 2) {
            double limit = random.nextBoolean() ? NodeSpec.NEVER : random.nextInt(15, 40);
            Multimaps.index(workers, store -> nodes.get(store).slots())
                    .asMap()
                    .values()
                    .forEach(shape -> addPool(List.copyOf(shape), limit, true));
            addNode(site, 0, storage == 1, cap);
            addPool(List.of(stores.size() - 1), NodeSpec.NEVER, false);
        }
    }

    private void addPool(List<Integer> members, double timeLimit, boolean elastic) {
        NodeSpec like = nodes.get(members.get(0));
        pools.add(new PoolSpec(
                like.site(), members, new Demand(like.slots(), like.memoryBytes(), Map.of()), timeLimit, elastic));
    }

    Optional<PoolSpec> poolOf(int store) {
        return pools.stream().filter(pool -> pool.stores().contains(store)).findFirst();
    }

    boolean isElastic(int store) {
        return poolOf(store).filter(PoolSpec::elastic).isPresent();
    }

    /** Whether the store is a batch job's own scratch, which ends with the job. */
    boolean endsWithItsJob(int store) {
        return isElastic(store) && !stores.get(store).durable();
    }

    /** A folder at one site, or a server that some sites reach and some only seem to. */
    private void drawPlace() {
        List<Integer> ways = new ArrayList<>();
        int last = random.nextInt(topology.siteCount());
        boolean server = random.nextBoolean();
        for (int site : IntStream.concat(
                        IntStream.range(0, server ? topology.siteCount() : 0).filter(site -> site != last),
                        IntStream.of(last))
                .toArray()) {
            blockedStores.set(stores.size(), site != last && random.nextInt(3) == 0);
            ways.add(stores.size());
            stores.add(StoreSpec.ofSite(stores.size(), "place" + places.size(), site, StoreSpec.Kind.PUBLIC));
        }
        places.add(ways);
    }

    private void addNode(int site, int slots, boolean durable, long cap) {
        StoreSpec store = new StoreSpec(
                stores.size(), topology.name(site) + stores.size(), site, StoreSpec.Kind.NODE, durable, cap);
        stores.add(store);
        nodes.put(
                store.id(),
                new NodeSpec(
                        0,
                        store.name(),
                        store,
                        Set.of(new Host(site, store.name())),
                        slots,
                        4,
                        Map.of(),
                        random.nextInt(4) > 0,
                        NodeSpec.NEVER));
    }

    /** Inputs come first and tasks only read earlier files, so that any first few tasks form a batch. */
    private void drawWorkflow() {
        boolean everywhere = random.nextBoolean();
        IntStream.range(0, topology.siteCount())
                .forEach(site -> staleSites.set(site, site != topology.home() && random.nextInt(4) == 0));
        IntStream.range(0, random.nextInt(1, 4)).forEach(i -> drawInput("input" + i, everywhere));
        boolean someVary = random.nextBoolean();
        for (int left = brisk ? 50 : random.nextInt(2, 16); left > 0; left--) {
            drawTask(!someVary || random.nextInt(3) > 0);
        }
        TaskGraph drawn = TaskGraph.of(new TaskBatch(files, tasks));

        IntStream.range(0, tasks.size())
                .filter(task -> drawn.children(task).length == 0 || random.nextInt(10) == 0)
                .flatMap(task -> Arrays.stream(drawn.writes(task)))
                .forEach(this::makeResult);
        if (streams) {
            StreamPicker.pick(drawn, file -> !files.get(file).isResult() && random.nextInt(8) > 0)
                    .forEach(file -> files.set(file, files.get(file).asStream()));
        }
    }

    /** Home has every input that is not confined, and the site that confines one has a true copy of it. */
    private void drawInput(String path, boolean everywhere) {
        boolean confined = confiningSite >= 0 && random.nextBoolean();
        staleSites.set(Math.max(0, confiningSite), !confined && staleSites.get(Math.max(0, confiningSite)));
        List<Integer> holders = IntStream.range(0, topology.siteCount())
                .filter(site -> everywhere || site == (confined ? confiningSite : topology.home()))
                .mapToObj(site -> siteStore(site, StoreSpec.Kind.DATA)
                        .or(() -> siteStore(site, StoreSpec.Kind.USER))
                        .orElseThrow()
                        .id())
                .toList();
        confinedByName.set(drawFile(path, holders, confined), confined);
    }

    private void makeResult(int file) {
        FileSpec spec = files.get(file);
        List<List<Integer>> publications = places.stream()
                .map(ways -> ways.stream()
                        .filter(store -> spec.closedSites() == 0
                                || (stores.get(store).site() == confiningSite && !blockedStores.get(store)))
                        .toList())
                .filter(ways -> !ways.isEmpty() && random.nextBoolean())
                .toList();
        boolean comesHome = topology.resultsComeHome()
                && spec.mayGo(Math.max(0, confiningSite), topology.home())
                && (publications.isEmpty() || random.nextBoolean());
        FileSpec.Goal goal =
                comesHome ? FileSpec.Goal.DELIVER : publications.isEmpty() ? FileSpec.Goal.KEEP : FileSpec.Goal.NONE;
        files.set(
                file,
                new FileSpec(spec.path(), spec.kind(), goal, List.of(), Set.of(), publications, spec.closedSites()));
    }

    private void drawTask(boolean repeatable) {
        String id = "t" + tasks.size();
        int[] reads = drawReads();
        boolean confined = Arrays.stream(reads).anyMatch(file -> files.get(file).closedSites() != 0);
        int[] writes = IntStream.range(0, random.nextInt(4) == 0 ? 2 : 1)
                .map(i -> {
                    released.set(files.size(), random.nextInt(3) == 0);
                    return drawFile(id + "." + i, List.of(), confined && !released.get(files.size()));
                })
                .toArray();
        int[] after = tasks.isEmpty() || random.nextInt(8) > 0 ? new int[0] : new int[] {random.nextInt(tasks.size())};
        NodeSpec fitting = any(nodes.values().stream()
                .filter(node -> node.slots() > 0 && (!confined || node.site() == confiningSite))
                .toList());
        Demand demand = (brisk || streams) && random.nextInt(10) > 0
                ? Demand.ONE_CORE
                : new Demand(random.nextInt(fitting.slots()) + 1, random.nextInt(4), Map.of());
        String pin = confined || random.nextInt(6) == 0 ? topology.name(fitting.site()) : null;
        long allowed = nodes.values().stream()
                .filter(node -> node.slots() >= demand.cores() && (pin == null || node.site() == fitting.site()))
                .mapToLong(node -> SiteSets.only(node.site()))
                .reduce(0, (a, b) -> a | b);
        Task task = new Task(
                id,
                "kind" + random.nextInt(3),
                // The core runs a built-in task where its input lies.
                reads.length == 1 && !repeatable && random.nextInt(4) == 0
                        ? Command.of(Interpreter.UNPACK, id)
                        : Command.of(id),
                paths(reads),
                List.of(),
                paths(writes),
                Arrays.stream(after).mapToObj(awaited -> "t" + awaited).toList(),
                demand,
                new Policy(pin == null ? List.of() : List.of(pin), random.nextInt(3), null, repeatable),
                Estimate.UNKNOWN,
                new Location("simulation", 0));
        tasks.add(new TaskSpec(task, reads, writes, after, allowed));
    }

    private int[] drawReads() {
        IntStream recent = streams
                ? random.ints(random.nextInt(1, 3), Math.max(0, files.size() - 2), files.size())
                : IntStream.empty();
        return IntStream.concat(recent, random.ints(random.nextInt(brisk || streams ? 2 : 4), 0, files.size()))
                .distinct()
                .toArray();
    }

    private List<String> paths(int[] numbers) {
        return Arrays.stream(numbers).mapToObj(file -> files.get(file).path()).toList();
    }

    private int drawFile(String path, List<Integer> userStores, boolean confined) {
        sizes.add(random.nextLong(1, random.nextBoolean() ? 1000 : 20 * MEGABYTE));
        Set<Host> hosts = userStores.isEmpty() || random.nextBoolean()
                ? Set.of()
                : any(List.copyOf(nodes.values())).hosts();
        files.add(new FileSpec(
                path,
                FileSpec.Kind.STAGED,
                FileSpec.Goal.NONE,
                userStores,
                hosts,
                List.of(),
                confined ? SiteSets.only(confiningSite) : 0));
        return files.size() - 1;
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** The user gives every store all the room that it needs. */
    void removeCaps() {
        stores.replaceAll(store ->
                new StoreSpec(store.id(), store.name(), store.site(), store.kind(), store.durable(), StoreSpec.NO_CAP));
    }

    NodeSpec node(int id, int store, double expiresAt) {
        NodeSpec node = nodes.get(store);
        return new NodeSpec(
                id,
                node.name(),
                stores.get(store),
                node.hosts(),
                node.slots(),
                node.memoryBytes(),
                Map.of(),
                node.remote(),
                expiresAt);
    }

    Optional<StoreSpec> siteStore(int site, StoreSpec.Kind kind) {
        return stores.stream()
                .filter(store -> store.site() == site && store.kind() == kind)
                .findFirst();
    }

    /** How many files the first so many tasks bring into the graph. */
    int filesOf(int taskCount) {
        return taskCount == 0 ? 0 : Ints.max(graph.writes(taskCount - 1)) + 1;
    }

    TaskBatch batch(int from, int to) {
        return new TaskBatch(files.subList(filesOf(from), filesOf(to)), tasks.subList(from, to));
    }

    /** It takes no account of the files, and may name a node that the task does not fit. */
    TaskAdvice drawAdvice(int task, boolean withRepeats) {
        List<NodeSpec> choices = nodes.values().stream()
                .filter(node ->
                        node.slots() > 0 && node.store().id() < regularStores && graph.mayRunAt(task, node.site()))
                .toList();
        List<NodeSpec> chosen = new ArrayList<>(List.of(any(choices)));
        NodeSpec further = any(choices);
        if (withRepeats
                && graph.task(task).policy().repeatable()
                && further.site() != chosen.get(0).site()
                && random.nextInt(3) == 0) {
            chosen.add(further);
        }
        long[] bytes = new long[graph.writes(task).length];
        Arrays.fill(bytes, MEGABYTE);
        return new TaskAdvice(
                1,
                bytes,
                chosen.stream()
                        .map(node -> new TaskAdvice.Placement(
                                node.site(), node.store().id(), random.nextInt(5)))
                        .toList());
    }

    /** Changes an input, or changes it back. */
    void editAnInput() {
        editedInputs.flip(any(List.copyOf(inputs().keySet())));
    }

    Map<Integer, Version> inputs() {
        return IntStream.range(0, graph.fileCount())
                .filter(graph::isInput)
                .boxed()
                .collect(Collectors.toMap(
                        file -> file, file -> version(file, editedInputs.get(file) ? "edited" : "given")));
    }

    /** A repeatable task's outputs depend on what it reads alone; any other's are new each time. */
    List<Version> outputs(int task, List<Version> reads) {
        String content = graph.task(task).policy().repeatable()
                ? Fingerprint.ingredients(graph, task, contents(reads))
                : "drawn" + drawnContents++;
        List<Version> outputs = Arrays.stream(graph.writes(task))
                .mapToObj(file -> version(file, content))
                .toList();
        outputs.forEach(output -> madeFrom.put(output, contents(reads)));
        return outputs;
    }

    void stream(Version pipe, Version content) {
        streamed.put(pipe, content);
    }

    /** With what went through each pipe in place of its id. */
    List<Version> contents(List<Version> versions) {
        return versions.stream()
                .map(version -> streamed.getOrDefault(version, version))
                .toList();
    }

    /** What the attempt that wrote these really read. */
    List<Version> readsBehind(List<Version> outputs) {
        return madeFrom.get(contents(outputs).get(0));
    }

    /** Worked out from what really went into the version, and not from what the graph says of its file. */
    boolean isConfined(int file, Version version) {
        if (graph.isInput(file)) {
            return confinedByName.get(file);
        }
        int task = graph.producer(file);
        List<Version> reads = madeFrom.get(version);
        return !released.get(file)
                && IntStream.range(0, reads.size()).anyMatch(i -> isConfined(graph.reads(task)[i], reads.get(i)));
    }

    /** The number of the place that a store for publishing leads to. */
    int placeOf(int store) {
        return Iterables.indexOf(places, ways -> ways.contains(store));
    }

    private Version version(int file, String content) {
        return new Version(graph.path(file) + ":" + content, sizes.get(file), 0644);
    }

    /** What an undisturbed run gives, worked out without the core. Files that differ from run to run are absent. */
    Map<Integer, Version> undisturbedVersions() {
        Map<Integer, Version> versions = new HashMap<>(inputs());
        for (int task = 0; task < graph.taskCount(); task++) {
            List<Version> reads =
                    Arrays.stream(graph.reads(task)).mapToObj(versions::get).toList();
            if (graph.task(task).policy().repeatable() && reads.stream().allMatch(Objects::nonNull)) {
                Iterator<Version> outputs = outputs(task, reads).iterator();
                Arrays.stream(graph.writes(task)).forEach(file -> versions.put(file, outputs.next()));
            }
        }
        return versions;
    }
}
