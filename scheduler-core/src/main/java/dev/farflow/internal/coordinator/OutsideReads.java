package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.journal.History;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.JobTraits;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The files that tasks use where they lie: absolute inputs, and programs called by absolute path. Each node may have its
 * own copy, so an execution is recorded by the copies that its node had, and judged by what that node has now.
 */
final class OutsideReads {
    private static final Pattern ABSOLUTE_PATH = Pattern.compile("(?<![\\w.}*/])/\\w|~/|\\$\\{?[A-Z]");

    /** The copies that an execution used: its inputs in the workflow's order, and the digests of its programs. */
    record Used(List<Version> reads, Map<String, String> programs) {}

    private Problem problem;
    private Workflow workflow;
    private final NodeFileProbe probe;
    private final Remarks remarks;
    private final Map<Integer, String> reasons = new HashMap<>();
    private final Set<Integer> unchecked = new HashSet<>();
    private final SetMultimap<String, Version> seen = HashMultimap.create();
    private final Map<Integer, Map<Integer, Version>> copies = new HashMap<>();

    OutsideReads(Problem problem, History history, NodeFileProbe probe, Remarks remarks) throws IOException {
        this.problem = problem;
        this.workflow = problem.workflow();
        this.probe = probe;
        this.remarks = remarks;
        add(problem, history, 0);
    }

    /** Judges the last executions of the tasks from this number on. */
    void add(Problem grown, History history, int firstTask) throws IOException {
        problem = grown;
        workflow = grown.workflow();
        Map<Long, Map<String, String>> programs = history.programs();
        Map<Integer, Map<String, String>> recorded = new HashMap<>();
        SetMultimap<Node, Integer> tasks = HashMultimap.create();
        for (int task = firstTask; task < workflow.taskCount(); task++) {
            History.Entry entry = history.of(task).orElse(null);
            if (entry != null
                    && (programs.containsKey(entry.id())
                            || absoluteInputs(task).findAny().isPresent())) {
                Map<String, String> digests = new TreeMap<>(programs.getOrDefault(entry.id(), Map.of()));
                Map<String, String> reads = history.reads(entry);
                absoluteInputs(task)
                        .mapToObj(workflow::path)
                        .forEach(path -> digests.put(path, reads.getOrDefault(path, "")));
                recorded.put(task, digests);
                tasks.put(nodeToAsk(task, entry), task);
            }
        }
        for (Node node : tasks.keySet()) {
            Set<String> paths = new HashSet<>();
            tasks.get(node)
                    .forEach(task ->
                            paths.addAll(requireNonNull(recorded.get(task)).keySet()));
            Map<String, Version> now = probe.identify(node, paths);
            now.forEach(seen::put);
            tasks.get(node).forEach(task -> judge(task, node, requireNonNull(recorded.get(task)), now));
        }
    }

    private IntStream absoluteInputs(int task) {
        return Arrays.stream(workflow.reads(task)).filter(workflow::isAbsoluteInput);
    }

    /** The one on which the task ran or, if it can no longer run there, one on which it can. */
    private Node nodeToAsk(int task, History.Entry entry) {
        long allowed = problem.allowedSites(task);
        Site site = problem.platform()
                .findSite(entry.site())
                .filter(found -> SiteSets.contains(allowed, found.index()))
                .orElse(problem.platform().site(SiteSets.first(allowed)));
        return site.nodes().stream()
                .filter(node -> node.name().equals(entry.node()))
                .findFirst()
                .orElse(site.nodes().get(0));
    }

    private void judge(int task, Node node, Map<String, String> recorded, Map<String, Version> now) {
        for (Map.Entry<String, String> file : recorded.entrySet()) {
            String path = file.getKey();
            String what = (workflow.findFile(path).isPresent() ? "its input " : "its program ") + path;
            Version version = now.get(path);
            if (version == null) {
                unchecked.add(task);
                reasons.put(task, "unless node " + node.name() + " is up and has " + what + " unchanged");
            } else if (version.digest().isEmpty() || !version.digest().equals(file.getValue())) {
                unchecked.remove(task);
                reasons.put(task, what + " changed" + (node.remote() ? " on " + node.name() : ""));
                return;
            }
        }
        if (!reasons.containsKey(task)) {
            Map<Integer, Version> inputs = new HashMap<>();
            absoluteInputs(task).forEach(file -> inputs.put(file, requireNonNull(now.get(workflow.path(file)))));
            copies.put(task, inputs);
        }
    }

    /** By path, each version that this run has found on any node. */
    Multimap<String, Version> seen() {
        return seen;
    }

    Optional<String> reasonToRerun(int task) {
        return Optional.ofNullable(reasons.get(task));
    }

    /** Whether the only reason is that its node could not be asked. */
    boolean isUnchecked(int task) {
        return unchecked.contains(task);
    }

    /** By file, what the node on which the task last ran now has of the inputs that it reads in place. */
    Map<Integer, Version> nodeCopies(int task) {
        return copies.getOrDefault(task, Map.of());
    }

    /** Tells the node which files to identify. */
    void starting(Action.Start start, Wire.Start.Builder order) {
        Node node = problem.platform().nodes().get(start.store());
        absoluteInputs(start.task())
                .forEach(file -> order.addAbsoluteInputs(probe.lastKnown(node, workflow.path(file))));
        workflow.toolRules()
                .map(rules -> rules.jobs().get(start.task()))
                .map(JobTraits::text)
                .filter(text -> ABSOLUTE_PATH.matcher(text).find())
                .ifPresent(order::setText);
    }

    /** Records what the node reported of a success. */
    Used used(Action.RecordExecution success, List<Wire.OutsideFile> reported) {
        if (reported.isEmpty()) {
            return new Used(success.reads(), Map.of());
        }
        Node node = problem.platform().nodes().get(success.node().store().id());
        String task = workflow.task(success.task()).id();
        Map<String, Version> found = new HashMap<>();
        for (Wire.OutsideFile file : reported) {
            String path = file.getFile().getPath();
            Version version = probe.learn(node, file);
            found.put(path, version);
            seen.put(path, version);
            if (file.getFile().getDigest().isEmpty()) {
                remarks.add(
                        Remark.Kind.INPUT_DIFFERS,
                        path,
                        path + " changed or could not be read while task " + task + " ran, so that will not be reused");
            }
        }
        List<Version> reads = new ArrayList<>(success.reads());
        int[] files = workflow.reads(success.task());
        for (int i = 0; i < files.length; i++) {
            String path = workflow.path(files[i]);
            Version read = found.remove(path);
            if (read != null && !reads.set(i, read).digest().equals(read.digest())) {
                remarks.add(
                        Remark.Kind.INPUT_DIFFERS,
                        path,
                        "task " + task + " read the copy of " + path + " on " + node.name()
                                + ", which differs from the one that this run found at its start "
                                + (workflow.input(files[i]).atHome() ? "on this machine" : "on a login host"));
            }
        }
        Map<String, String> programs = new HashMap<>();
        found.forEach((path, version) -> programs.put(path, version.digest()));
        return new Used(reads, programs);
    }
}
