package dev.farflow.internal.search;

import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.TaskSites;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks for the placement with the fewest bytes among those that end within the slack of the fastest it finds. */
public final class Search {
    /**
     * Walks in the first round; each later round keeps half. It ignores the core count, so that plans are reproducible.
     */
    private static final int MOST_WALKS = 8;

    private static final int SIMULATIONS_PER_WALK = 320;

    /** The share of {@link #simulationSteps} that a walk pays for a simulation on the quick path. */
    private static final double QUICK_SIMULATION_SHARE = 0.5;

    /** Annealing is skipped if the budget allows fewer simulations than this. */
    private static final int LEAST_SIMULATIONS = 20;

    /** Where in the cooling schedule refinement starts. A partition is already good, so the hottest part is skipped. */
    private static final double REFINE_COOLING_START = 0.45;

    private static final int REFINE_ROUNDS = 3;

    /** The share of a walk's steps spent on {@link AlphaExpansion}. Walks that can afford many simulations use none. */
    private static final double EXPANSION_SHARE = 0.4;

    /**
     * Where in the cooling schedule walks start if simulations are scarce, since a hot start could not recover in time.
     */
    private static final double SCARCE_COOLING_START = 0.7;

    private static final int SCARCE_SIMULATIONS_PER_TASK = 3;

    /** The starting temperature of {@link #minimiseTime}, in units of the makespan over the squared task count. */
    private static final double TIME_SEARCH_TEMPERATURE = 6;

    private final Problem problem;
    private final Hypergraph nets;
    private final SplittableRandom random;

    private final PlanEvaluator evaluator;
    private final long simulationSteps;
    private final ParetoFrontier frontier;
    private final List<Candidate> starts = new ArrayList<>();

    public Search(Problem problem, Hypergraph nets, double slack, long seed) {
        this.problem = problem;
        this.nets = nets;
        random = new SplittableRandom(seed);
        frontier = new ParetoFrontier(slack);
        evaluator = new PlanEvaluator(problem, frontier);
        Workflow workflow = problem.workflow();
        simulationSteps = 30
                + IntStream.range(0, workflow.taskCount())
                        .mapToLong(task -> 14 + workflow.reads(task).length + workflow.parents(task).length)
                        .sum();
    }

    /** The steps that one simulation costs. */
    public long simulationSteps() {
        return simulationSteps;
    }

    /** Whether a budget of steps allows only a few simulations for each task. */
    public boolean areSimulationsScarce(long steps) {
        return steps / simulationSteps
                < (long) SCARCE_SIMULATIONS_PER_TASK * problem.workflow().taskCount();
    }

    /** The bytes of the best placement so far. */
    public double bytes() {
        return frontier.fewestBytes().bytes();
    }

    /** Simulates a placement, and keeps it as a starting point. */
    public void add(int[] sites) {
        if (starts.stream().noneMatch(known -> Arrays.equals(known.sites(), sites))) {
            starts.add(evaluator.evaluate(sites));
        }
    }

    /** The longest makespan that is within the slack of the fastest placement so far. */
    public double deadline() {
        return frontier.deadline();
    }

    public TaskSites best() {
        return frontier.fewestBytes().taskSites();
    }

    /** A partition to refine, with the quotas that keep it balanced meanwhile. */
    public record Partition(int[] sites, Quotas quotas) {}

    /**
     * Reduces each partition's bytes, and keeps the results as starting points. It checks quotas instead of simulating,
     * which is many times quicker. The best third goes on to each further round.
     */
    public void addRefined(List<Partition> partitions, long steps) {
        List<Partition> left = partitions;
        for (int round = 0; round < REFINE_ROUNDS; round++) {
            List<Partition> chosen = left;
            long each = Math.max(1, steps / REFINE_ROUNDS / chosen.size());
            List<Candidate> ends =
                    Parallel.map(chosen, random, (partition, own) -> refine(partition, each, own)).stream()
                            .map(evaluator::evaluate)
                            .toList();
            starts.addAll(ends);
            left = IntStream.range(0, chosen.size())
                    .boxed()
                    .sorted(Comparator.comparingDouble(i -> frontier.score(ends.get(i))))
                    .limit(Math.max(2, chosen.size() / 3))
                    .map(i -> new Partition(ends.get(i).sites(), chosen.get(i).quotas()))
                    .toList();
        }
    }

    private int[] refine(Partition partition, long steps, SplittableRandom own) {
        return annealer(
                        new Assignment(nets, partition.quotas(), partition.sites()),
                        unsimulated -> 0,
                        EXPANSION_SHARE,
                        own)
                .walk(steps, REFINE_COOLING_START);
    }

    /** Anneals for a shorter makespan, ignoring bytes. */
    public void minimiseTime(long steps) {
        Assignment assignment = new Assignment(
                nets,
                Quotas.necessary(problem).plus(deadline()),
                frontier.fastest().sites());
        MoveGenerator moves = new MoveGenerator(problem, nets, assignment, 0, random);
        double seconds = frontier.fastest().seconds();
        // A small workflow's placements differ widely in time, so it needs a higher temperature than a large one.
        double temperature = seconds / Math.pow(assignment.sites.length + 1, 2) * TIME_SEARCH_TEMPERATURE;
        while (assignment.steps < steps) {
            double threshold =
                    seconds - temperature * (1 - (double) assignment.steps / steps) * Math.log(1 - random.nextDouble());
            if (moves.propose(0) && assignment.excess() <= Math.max(0, threshold - deadline())) {
                assignment.steps += simulationSteps;
                double tried = evaluator.evaluate(assignment.sites).seconds();
                if (tried <= threshold) {
                    seconds = tried;
                    assignment.commit();
                }
            }
            assignment.undoTo(0);
        }
    }

    /**
     * Anneals the best starting points for fewer bytes, simulating each move. Successive halving gives the most effort
     * to the walks that do best.
     */
    public void minimiseBytes(long steps) {
        long simulations = steps / simulationSteps;
        if (simulations < LEAST_SIMULATIONS) {
            return;
        }
        int walks = (int) Math.max(2, Math.min(MOST_WALKS, Long.highestOneBit(simulations / SIMULATIONS_PER_WALK)));
        Quotas necessary = Quotas.necessary(problem);
        int rounds = Integer.numberOfTrailingZeros(walks) + 1;
        double first = areSimulationsScarce(steps) ? SCARCE_COOLING_START : 0;
        double expansionShare = areSimulationsScarce(steps) ? EXPANSION_SHARE : 0;
        List<Candidate> walkers = new ArrayList<>(starts);
        for (int round = 0; round < rounds && frontier.fewestBytes().bytes() > 0; round++) {
            List<Candidate> chosen = mostPromising(walkers, Math.max(2, walks >> round));
            Quotas quotas = necessary.plus(deadline());
            double from = first + (1 - first) * round / rounds;
            long each = steps / rounds / chosen.size();
            walkers.clear();
            for (WalkResult result : Parallel.map(
                    chosen, random, (start, own) -> walk(start, quotas, each, from, expansionShare, own))) {
                walkers.add(result.end());
                frontier.addAll(result.seen());
            }
        }
        starts.addAll(walkers);
    }

    /** Tries running repeatable tasks at several sites. This may improve {@link #best}, but adds no starting points. */
    public void repeat(long steps) {
        new RepeatSearch(problem, frontier, random)
                .search(mostPromising(starts, starts.size()), steps / simulationSteps);
    }

    private record WalkResult(Candidate end, ParetoFrontier seen) {}

    private WalkResult walk(
            Candidate start, Quotas quotas, long steps, double from, double expansionShare, SplittableRandom own) {
        ParetoFrontier seen = frontier.copy();
        PlanEvaluator ownEvaluator = new PlanEvaluator(problem, seen);
        long cost = ownEvaluator.isQuick() ? (long) (QUICK_SIMULATION_SHARE * simulationSteps) : simulationSteps;
        Annealer.LatenessModel model = assignment -> {
            assignment.steps += cost;
            ownEvaluator.evaluate(assignment.sites);
            return ownEvaluator.lateness();
        };
        int[] end = annealer(new Assignment(nets, quotas, start.sites()), model, expansionShare, own)
                .walk(steps, from);
        return new WalkResult(ownEvaluator.evaluate(end), seen);
    }

    private Annealer annealer(
            Assignment assignment, Annealer.LatenessModel model, double expansionShare, SplittableRandom own) {
        return new Annealer(
                new MoveGenerator(problem, nets, assignment, expansionShare, own),
                assignment,
                model,
                Math.max(Double.MIN_NORMAL, deadline()),
                1 + frontier.fewestBytes().bytes() / 100,
                own);
    }

    /** The best on-time candidate, then the others by {@link ParetoFrontier#score}. The best one pads a short list. */
    private List<Candidate> mostPromising(List<Candidate> candidates, int count) {
        Candidate best = frontier.fewestBytes();

        Stream<Candidate> others = candidates.stream()
                .filter(candidate -> candidate.bytes() != best.bytes())
                .sorted(Comparator.comparingDouble(frontier::score));
        return Stream.concat(Stream.concat(Stream.of(best), others), Stream.generate(() -> best))
                .limit(count)
                .toList();
    }
}
