package dev.farflow.internal.plan;

import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What the sites' {@code confine} and {@code release} mean for one workflow. A task that reads a confined file is tied
 * to one site, and so is all that it writes, unless that is released. Sets of sites are {@link SiteSets}.
 */
public final class Confinement {
    private final Workflow workflow;
    private final Platform platform;

    /** By file, the sites that it may not leave. */
    private final long[] closedSites;

    /** By task, the sites at which it may run. */
    private final long[] allowed;

    /** By task that reads a confined file, one such file. */
    private final Map<Integer, Integer> reasons = new HashMap<>();

    /** By file that is made from a confined one, the confined input or output at which its descent begins. */
    private final Map<Integer, Integer> origins = new HashMap<>();

    /**
     * Narrows the sites at which each task may run.
     *
     * @param holders by file, the sites that have it at the start
     * @throws BadInputException if that leaves a task with none
     */
    Confinement(Workflow workflow, Platform platform, long[] holders, long[] allowed) {
        this.workflow = workflow;
        this.platform = platform;
        this.allowed = allowed;
        closedSites = new long[workflow.fileCount()];
        if (platform.confinesFiles() && !workflow.isTrace()) {
            Arrays.setAll(closedSites, this::closedByName);
            Arrays.stream(workflow.topologicalOrder()).forEach(task -> propagate(task, holders));
            chooseSites();
        }
    }

    /** A rule that covers another tool's own file covers the whole folder, which a source layer holds. */
    private long closedByName(int file) {
        if (!workflow.isSourceLayer(file)) {
            return sitesWhere(rule -> rule.confines(workflow.path(file)));
        }
        String toolsFile = workflow.toolRules().orElseThrow().file();
        return sitesWhere(rule -> rule.confines(toolsFile)) & SiteSets.only(platform.home());
    }

    private long sitesWhere(Predicate<ConfinementRule> test) {
        return SiteSets.filter(
                SiteSets.all(platform.sites().size()),
                site -> test.test(platform.site(site).confinement()));
    }

    /** Side layers are passed over, since a job that must not see its parent's is not given it. */
    private void propagate(int task, long[] holders) {
        for (int file : workflow.reads(task)) {
            if (closedSites[file] != 0 && !workflow.isSideLayer(file)) {
                int producer = workflow.producer(file);
                long having = closedSites[file] & (producer == Workflow.NO_TASK ? holders[file] : allowed[producer]);
                if (having == 0 && producer == Workflow.NO_TASK) {
                    refuseIfOnlyAtOtherSites(file, task);
                }
                narrow(task, having == 0 ? closedSites[file] : having, file);
                reasons.putIfAbsent(task, file);
            }
        }
        // Names and sizes may leave a site.
        Integer reason = workflow.task(task).command().interpreter() == Interpreter.LIST ? null : reasons.get(task);
        for (int file : workflow.writes(task)) {
            if (reason != null) {
                closedSites[file] |= allowed[task] & ~sitesWhere(rule -> rule.releases(workflow.path(file)));
                origins.put(file, origins.getOrDefault(reason, reason));
            } else if (closedSites[file] != 0) {
                narrow(task, closedSites[file], file);
            }
        }
    }

    /** The rule was most likely written under the wrong site, and obeying it would take the file from where it lies. */
    private void refuseIfOnlyAtOtherSites(int input, int task) {
        InputFile file = workflow.input(input);
        if (!file.atHome() && !file.sites().isEmpty()) {
            throw new BadInputException(
                    workflow.task(task).location(),
                    "task " + workflow.task(task).id() + " reads " + explain(input, closedSites[input])
                            + ", but lies only at site " + String.join(" and ", new TreeSet<>(file.sites()))
                            + "; confine it there");
        }
    }

    private void narrow(int task, long sites, int file) {
        if ((allowed[task] & sites) == 0) {
            Task definition = workflow.task(task);
            Integer other = reasons.get(task);
            throw new BadInputException(
                    definition.location(),
                    "task " + definition.id() + (workflow.producer(file) == task ? " writes " : " reads ")
                            + explain(file, sites)
                            + (other != null
                                    ? ", and also " + explain(other, allowed[task]) + "; release one of them"
                                    : ", but its pin or its needs allow it only at " + names(allowed[task])));
        }
        allowed[task] &= sites;
    }

    /** Where several sites would do, as for a file that they all have, tasks that pass confined files on share one. */
    private void chooseSites() {
        BitSet seen = new BitSet();
        for (int task = 0; task < allowed.length; task++) {
            if (!seen.get(task)
                    && (readsConfined(task)
                            || Arrays.stream(workflow.writes(task)).anyMatch(this::isTied))) {
                List<Integer> group = groupOf(task, seen);
                for (int member : group) {
                    narrow(task, allowed[member], reasons.getOrDefault(member, firstTied(member)));
                }
                long chosen = SiteSets.only(SiteSets.first(allowed[task]));
                group.forEach(member -> allowed[member] = chosen);
            }
        }
    }

    private int firstTied(int task) {
        return Arrays.stream(workflow.writes(task))
                .filter(this::isTied)
                .findFirst()
                .orElse(-1);
    }

    /** The tasks that are connected to this one by files that cannot leave the site that makes them. */
    private List<Integer> groupOf(int first, BitSet seen) {
        List<Integer> group = new ArrayList<>(List.of(first));
        seen.set(first);
        for (int next = 0; next < group.size(); next++) {
            int task = group.get(next);
            IntStream.concat(
                            Arrays.stream(workflow.reads(task))
                                    .filter(this::isTied)
                                    .map(workflow::producer),
                            Arrays.stream(workflow.writes(task))
                                    .filter(this::isTied)
                                    .flatMap(file -> Arrays.stream(workflow.readers(file))))
                    .forEach(other -> {
                        if (!seen.get(other)) {
                            seen.set(other);
                            group.add(other);
                        }
                    });
        }
        return group;
    }

    private boolean isTied(int file) {
        return !workflow.isSideLayer(file) && staysWhereMade(file);
    }

    /** Whether the file is an output that may not leave the site that makes it. */
    public boolean staysWhereMade(int file) {
        int producer = workflow.producer(file);
        return producer != Workflow.NO_TASK && (closedSites[file] & allowed[producer]) != 0;
    }

    /** Whether an output can be brought to the site. */
    public boolean mayReach(int file, int site) {
        return !staysWhereMade(file) || SiteSets.contains(allowed[workflow.producer(file)], site);
    }

    /** The sites that the file may not leave. */
    public long closedSites(int file) {
        return closedSites[file];
    }

    /** If so, its log is confined too. */
    public boolean readsConfined(int task) {
        return reasons.containsKey(task);
    }

    /** The origin of one confined file that the task reads. */
    public Optional<String> originFor(int task) {
        return Optional.ofNullable(reasons.get(task))
                .map(reason -> origins.getOrDefault(reason, reason))
                .map(file -> {
                    String path = workflow.isSourceLayer(file)
                            ? workflow.toolRules().orElseThrow().file()
                            : workflow.path(file);
                    return platform.site(SiteSets.first(allowed[task]))
                            .confinement()
                            .originOf(path)
                            .orElse(path);
                });
    }

    /** The output's path, and why it stays where it is made. */
    String explain(int file) {
        return explain(file, allowed[workflow.producer(file)]);
    }

    private String explain(int file, long sites) {
        Integer origin = origins.get(file);
        return workflow.path(file) + ", which is "
                + (origin == null ? "" : "made from " + workflow.path(origin) + " and so ") + "confined to "
                + names(sites);
    }

    private String names(long sites) {
        return "site " + String.join(" or ", platform.siteNames(sites));
    }

    /**
     * The workflow in which no job gets the side files of a confined parent, unless it is confined to the same site.
     * A job that reads only what was released is then free to run anywhere. Empty if that changes nothing.
     */
    public Optional<Workflow> withoutConfinedSideFiles() {
        if (reasons.isEmpty() || workflow.view().isEmpty()) {
            return Optional.empty();
        }
        List<Task> tasks = IntStream.range(0, allowed.length)
                .mapToObj(this::withoutConfinedSideFiles)
                .toList();
        return Optional.of(workflow.withTasks(tasks));
    }

    private Task withoutConfinedSideFiles(int number) {
        Task task = workflow.task(number);
        Set<String> helpers = new LinkedHashSet<>(task.helpers());
        Set<String> after = new LinkedHashSet<>(task.after());
        Set<Integer> parentsByFile = Arrays.stream(workflow.reads(number))
                .filter(file -> !workflow.isSideLayer(file))
                .mapToObj(workflow::producer)
                .collect(Collectors.toSet());
        for (int file : workflow.reads(number)) {
            int parent = workflow.producer(file);
            if (workflow.isSideLayer(file)
                    && readsConfined(parent)
                    && !(readsConfined(number) && allowed[number] == allowed[parent])) {
                helpers.remove(workflow.path(file));
                if (!parentsByFile.contains(parent)) {
                    after.add(workflow.task(parent).id());
                }
            }
        }
        return new Task(
                task.id(),
                task.kind(),
                task.command(),
                task.inputs(),
                List.copyOf(helpers),
                task.outputs(),
                List.copyOf(after),
                task.demand(),
                task.policy(),
                task.estimate(),
                task.location());
    }
}
