package dev.farflow.internal.placement;

import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.plan.StreamGroups;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.workflow.Workflow;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A step after every strategy: puts the tasks that pipes join on one node, and repeats none of them. */
final class StreamAffinity {
    private final Problem problem;
    private final Workflow workflow;
    private final int[] sites;
    private final int[] nodes;
    private final long[] repeats;

    private StreamAffinity(Problem problem, Plan plan) {
        this.problem = problem;
        workflow = problem.workflow();
        sites = plan.sites().clone();
        nodes = plan.nodes().clone();
        repeats = plan.repeats().clone();
    }

    static Plan apply(Problem problem, Plan plan) {
        List<StreamGroups.Group> groups = new StreamGroups(problem).all();
        if (groups.isEmpty()) {
            return plan;
        }
        StreamAffinity placed = new StreamAffinity(problem, plan);
        groups.forEach(placed::unite);
        return new Plan(plan.strategy(), plan.following(), placed.sites, placed.nodes, placed.repeats);
    }

    /** It keeps to the sites that the strategy gave the group's tasks, unless none of those can take them all. */
    private void unite(StreamGroups.Group group) {
        long planned = group.tasks().stream()
                .mapToLong(task -> SiteSets.only(sites[task]))
                .reduce(0, (a, b) -> a | b);
        long choices = (planned & group.sites()) == 0 ? group.sites() : planned & group.sites();
        int site = IntStream.range(0, problem.siteCount())
                .filter(choice -> SiteSets.contains(choices, choice))
                .boxed()
                .min(Comparator.comparingDouble(choice -> bytesMoved(group, choice)))
                .orElseThrow();
        List<Node> there = problem.platform().site(site).nodes();
        int node = group.tasks().stream()
                .filter(task -> sites[task] == site)
                .map(task -> nodes[task])
                .findFirst()
                .orElse(there.get(group.tasks().iterator().next() % there.size())
                        .index());
        for (int task : group.tasks()) {
            sites[task] = site;
            nodes[task] = node;
            repeats[task] = 0;
        }
    }

    /** To and from the group, if it runs at this site. */
    private double bytesMoved(StreamGroups.Group group, int site) {
        return group.tasks().stream()
                .flatMapToInt(task -> IntStream.concat(
                        Arrays.stream(workflow.reads(task)).filter(file -> mustFetch(file, group, site)),
                        Arrays.stream(workflow.writes(task)).filter(file -> mustSend(file, group, site))))
                .distinct()
                .mapToDouble(file -> (double) problem.bytes(file))
                .sum();
    }

    private boolean mustFetch(int file, StreamGroups.Group group, int site) {
        int producer = workflow.producer(file);
        return producer == Workflow.NO_TASK
                ? !SiteSets.contains(problem.holders(file), site)
                : !group.tasks().contains(producer)
                        && sites[producer] != site
                        && !SiteSets.contains(repeats[producer], site);
    }

    private boolean mustSend(int file, StreamGroups.Group group, int site) {
        return (problem.destinations(file) & ~SiteSets.only(site)) != 0
                || Arrays.stream(workflow.readers(file))
                        .anyMatch(reader -> !group.tasks().contains(reader) && sites[reader] != site);
    }
}
