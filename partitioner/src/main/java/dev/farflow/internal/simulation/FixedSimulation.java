package dev.farflow.internal.simulation;

import static com.google.common.base.Preconditions.checkState;

import dev.farflow.internal.plan.Executions;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.plan.TaskSites;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Simulates a {@code FIXED} plan: every task runs at its planned site, and a file is sent to its readers' sites as soon
 * as it exists.
 *
 * <p>Event {@code e} means that execution {@code e} ends, and event {@code ~e} that its last input arrives.
 */
public final class FixedSimulation extends Simulation {
    private final Executions executions;
    private final NodeQueues nodeQueues;
    private final SlotQueues queuesWithoutRepeats;
    private final IntConsumer starter = this::start;
    private final long[] noRepeats;

    /** The tasks that read a workflow input which some site lacks, the highest rank first. */
    private final int[] inputReaders;

    /** By input file, the sites to which it has been sent. */
    private final long[] sentTo;

    // Indexed by execution.
    private int[] parentsLeft = {};
    private double[] inputsArrive = {};

    private SlotQueues queues;

    /** The sites that have gained a ready task or a free slot since the last dispatch. */
    private long changedSites;

    /**
     * For each site, the makespan if the descendants of its tasks never had to wait: the highest start time plus rank.
     */
    private final double[] forcedEnds;

    public FixedSimulation(Problem problem) {
        this(problem, false);
    }

    private FixedSimulation(Problem problem, boolean uniform) {
        super(problem);
        executions = new Executions(problem);
        nodeQueues = new NodeQueues(executions, workflow.taskCount(), pools, demands);
        queuesWithoutRepeats = uniform ? new UniformQueues(problem) : nodeQueues;
        queues = nodeQueues;
        forcedEnds = new double[problem.siteCount()];
        noRepeats = new long[workflow.taskCount()];
        inputReaders = findInputReaders(problem);
        sentTo = new long[inputReaders.length == 0 ? 0 : workflow.fileCount()];
    }

    /** A simulation for a search, which is quicker if the tasks all have one demand. It does not predict nodes. */
    public static FixedSimulation withoutNodes(Problem problem) {
        return new FixedSimulation(problem, UniformQueues.suit(problem.workflow()));
    }

    private static int[] findInputReaders(Problem problem) {
        long everywhere = SiteSets.all(problem.siteCount());
        MinHeap byUrgency = new MinHeap();
        for (int task = 0; task < problem.workflow().taskCount(); task++) {
            for (int file : problem.workflow().reads(task)) {
                if (problem.holders(file) != 0 && problem.holders(file) != everywhere) {
                    byUrgency.add(-problem.rank(task), task);
                    break;
                }
            }
        }
        IntStream.Builder readers = IntStream.builder();
        while (!byUrgency.isEmpty()) {
            readers.add(byUrgency.removeFirst());
        }
        return readers.build().toArray();
    }

    /** Runs each task once, at the given site. */
    public void run(int[] sites) {
        run(new TaskSites(sites, noRepeats));
    }

    public void run(TaskSites taskSites) {
        load(taskSites);
        reset();
        Arrays.fill(forcedEnds, 0);
        sendInputs();
        for (int execution = 0; execution < executions.count(); execution++) {
            if (parentsLeft[execution] == 0) {
                awaitInputs(execution);
            }
        }
        playToEnd();
    }

    /** Whether it leaves out the nodes, because all tasks have one demand. */
    public boolean isUniform() {
        return queuesWithoutRepeats instanceof UniformQueues;
    }

    /** The node on which each task ran at its primary site. */
    public int[] nodes() {
        checkState(!isUniform(), "this simulation leaves out the nodes");
        return nodeQueues.nodes(workflow.taskCount());
    }

    /**
     * How far the run missed the deadline, or 0. It adds each site's own lateness to the makespan's, so that a search
     * sees progress when just one of several late sites catches up.
     */
    public double lateness(double deadline) {
        double late = makespanSeconds() - deadline;
        double sum = late;
        for (double end : forcedEnds) {
            sum += Math.max(0, Math.min(late, end - deadline));
        }
        return late <= 0 ? 0 : sum / 2;
    }

    private void load(TaskSites taskSites) {
        executions.load(taskSites);
        queues = executions.count() == workflow.taskCount() ? queuesWithoutRepeats : nodeQueues;
        if (parentsLeft.length < executions.count()) {
            parentsLeft = new int[executions.count()];
            inputsArrive = new double[executions.count()];
        }
        for (int execution = 0; execution < executions.count(); execution++) {
            int task = executions.task(execution);
            if (!SiteSets.contains(problem.allowedSites(task), executions.site(execution))) {
                throw new IllegalArgumentException(
                        "task " + workflow.task(task).id() + " may not run at site " + executions.site(execution));
            }
            parentsLeft[execution] = workflow.parents(task).length;
            inputsArrive[execution] = 0;
        }
    }

    private void sendInputs() {
        Arrays.fill(sentTo, 0);
        for (int task : inputReaders) {
            for (int file : workflow.reads(task)) {
                long holders = problem.holders(file);
                long lacking = holders == 0 ? 0 : executions.sitesOf(task) & ~holders & ~sentTo[file];
                sentTo[file] |= lacking;
                for (long left = lacking; left != 0; left = SiteSets.rest(left)) {
                    send(file, wideArea.bestSource(holders, SiteSets.first(left)), SiteSets.first(left));
                }
            }
        }
    }

    private void sendOutputs(int task) {
        for (int file : workflow.writes(task)) {
            long wanted = problem.destinations(file);
            for (int reader : workflow.readers(file)) {
                wanted |= executions.sitesOf(reader);
            }
            for (long left = wanted & ~executions.sitesOf(task); left != 0; left = SiteSets.rest(left)) {
                send(file, executions.site(task), SiteSets.first(left));
            }
        }
    }

    private void send(int file, int from, int to) {
        double arrival = wideArea.send(problem.bytes(file), from, to, now);
        for (int reader : workflow.readers(file)) {
            if (SiteSets.contains(executions.sitesOf(reader), to)) {
                int execution = executions.at(reader, to);
                inputsArrive[execution] = Math.max(inputsArrive[execution], arrival);
            }
        }
    }

    @Override
    void handle(int event) {
        if (event < 0) {
            enqueue(~event);
        } else {
            end(event);
        }
    }

    private void end(int execution) {
        int task = executions.task(execution);
        int site = executions.site(execution);
        queues.release(execution, site);
        changedSites |= SiteSets.only(site);
        if (execution == task) {
            sendOutputs(task);
        }
        long served = executions.served(execution);
        for (int child : workflow.children(task)) {
            for (long left = executions.sitesOf(child) & served; left != 0; left = SiteSets.rest(left)) {
                int waiting = executions.at(child, SiteSets.first(left));
                if (--parentsLeft[waiting] == 0) {
                    awaitInputs(waiting);
                }
            }
        }
    }

    private void awaitInputs(int execution) {
        if (inputsArrive[execution] > now) {
            events.add(inputsArrive[execution], ~execution);
        } else {
            enqueue(execution);
        }
    }

    private void enqueue(int execution) {
        int site = executions.site(execution);
        queues.add(execution, site);
        changedSites |= SiteSets.only(site);
    }

    @Override
    void dispatch() {
        for (; changedSites != 0; changedSites = SiteSets.rest(changedSites)) {
            queues.dispatch(SiteSets.first(changedSites), starter);
        }
    }

    private void start(int execution) {
        int site = executions.site(execution);
        events.add(now + problem.seconds(executions.task(execution)) / speeds[site], execution);
        forcedEnds[site] = Math.max(forcedEnds[site], now + executions.rank(execution) / speeds[site]);
    }
}
