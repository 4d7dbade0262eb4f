package dev.farflow.internal.placement;

import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds a workflow for a test. A file that no task writes is an input at home. */
public final class WorkflowBuilder {
    public static final long MB = 1_000_000;

    private final List<Step> steps = new ArrayList<>();
    private final Map<String, InputFile> inputs = new HashMap<>();

    public final class Step {
        private final String id;
        private final Location location = new Location("flow.yaml", steps.size() + 1);
        private final List<String> reads = new ArrayList<>();
        private final List<String> writes = new ArrayList<>();
        private final List<Long> sizes = new ArrayList<>();
        private final List<String> after = new ArrayList<>();
        private OptionalDouble seconds = OptionalDouble.empty();
        private Demand demand = Demand.ONE_CORE;
        private List<String> pins = List.of();
        private boolean repeatable;

        private Step(String id) {
            this.id = id;
        }

        public Step reads(String... paths) {
            reads.addAll(List.of(paths));
            return this;
        }

        public Step writes(String path) {
            writes.add(path);
            return this;
        }

        public Step writes(String path, long bytes) {
            sizes.add(bytes);
            return writes(path);
        }

        public Step after(String other) {
            after.add(other);
            return this;
        }

        public Step takes(double time) {
            seconds = OptionalDouble.of(time);
            return this;
        }

        public Step needs(int cores, long memoryBytes, Map<String, Long> resources) {
            demand = new Demand(cores, memoryBytes, resources);
            return this;
        }

        public Step pinnedTo(String... sites) {
            pins = List.of(sites);
            return this;
        }

        public Step repeatable() {
            repeatable = true;
            return this;
        }

        private Task toTask() {
            Policy policy = new Policy(pins, 0, null, repeatable);
            Estimate estimate = new Estimate(seconds, sizes);
            return new Task(
                    id, id, Command.of("true"), reads, List.of(), writes, after, demand, policy, estimate, location);
        }
    }

    public Step task(String id) {
        Step step = new Step(id);
        steps.add(step);
        return step;
    }

    public void input(String path, long bytes, boolean atHome, String... sites) {
        inputs.put(path, new InputFile(bytes, atHome, Set.of(sites)));
    }

    /** An input in the storage of the sites of these nodes, each given as site/node. */
    public void replicas(String uri, long bytes, String... nodes) {
        Set<String> sites = Stream.of(nodes)
                .map(node -> node.substring(0, node.indexOf('/')))
                .collect(Collectors.toSet());
        inputs.put(uri, new InputFile(bytes, false, sites, Set.of(nodes)));
    }

    public Problem on(Platform platform) {
        Workflow workflow = new Workflow(
                "workflow",
                Path.of("/workflow"),
                steps.stream().map(Step::toTask).toList(),
                List.of(),
                path -> Optional.of(inputs.getOrDefault(path, new InputFile(1000, true, Set.of()))));
        return Problem.of(workflow, platform);
    }
}
