package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.journal.ExecutionRows;
import dev.farflow.internal.journal.RecordedSubmission;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a client asks the {@link CoordinatorService} to run, and how. Its setters return this same object. */
public final class Submission {
    /** Makes a submission on the run's thread, as by reading a workflow. Cancelling the run interrupts it. */
    public interface Loader {
        Submission load() throws IOException, InterruptedException;
    }

    /** Between two coordinators of a run, a command such as {@code report} may have the folder for long. */
    private static final Duration READERS_TIME = Duration.ofMinutes(5);

    private static final String FALLBACK_STRATEGY = "locality";

    private volatile Problem problem;
    private final PlanOptions planning;
    private String title;
    private Path results;
    private @Nullable Plan plan;
    private boolean replan = true;
    private boolean keepGoing;
    private Forcing forcing = Forcing.NONE;
    private Runnable afterSuccess = () -> {};
    private @Nullable WorkflowSource source;
    private @Nullable Expander expander;
    private @Nullable Intake intake;
    private @Nullable FastPath fastPath;
    private @Nullable PartialRun partial;
    private @Nullable Resumption resumption;
    private @Nullable List<ExecutionRows> takenOver;

    public Submission(Problem problem, PlanOptions planning) {
        this.problem = problem;
        this.planning = planning;
        title = problem.workflow().name() + " (" + planning.strategy() + ")";
        results = problem.workflow().folder();
    }

    /** Names the run in progress lines and in its log. The default is the workflow's name and the strategy. */
    public Submission titled(String title) {
        this.title = title;
        return this;
    }

    /** Delivers results there, and not to the workflow's folder. */
    public Submission deliveringTo(Path results) {
        this.results = results;
        return this;
    }

    /** Starts from a plan of the whole workflow. The state folder must hold nothing that can be reused. */
    public Submission following(Plan plan) {
        this.plan = plan;
        return this;
    }

    /** Whether a strategy that can correct its plan during the run does so. By default it does. */
    public Submission replanning(boolean replan) {
        this.replan = replan;
        return this;
    }

    /** Whether all that does not depend on a failed task still runs. By default it does not. */
    public Submission keepingGoing(boolean keepGoing) {
        this.keepGoing = keepGoing;
        return this;
    }

    /** Runs these tasks even if they could be reused, also those that the workflow gains. */
    public Submission forcing(Forcing forcing) {
        this.forcing = forcing;
        return this;
    }

    /** Has this run after a success, while no other run can change the state folder. */
    public Submission thenRunning(Runnable action) {
        afterSuccess = action;
        return this;
    }

    Runnable afterSuccess() {
        return afterSuccess;
    }

    public Forcing forcing() {
        return forcing;
    }

    Submission readFrom(WorkflowSource source) {
        this.source = source;
        return this;
    }

    WorkflowSource source() {
        return requireNonNull(source, "a detached run needs its workflow's source");
    }

    /** Empty if the workflow was whole when it was first read. */
    Optional<Rereader> rereader() {
        return expander instanceof Rereader rereader ? Optional.of(rereader) : Optional.empty();
    }

    /** Has the workflow's pending parts expanded as the run goes. */
    public Submission growingBy(Expander expander) {
        this.expander = expander;
        return this;
    }

    Expander expander() {
        return requireNonNull(expander, "a workflow with pending parts needs an expander");
    }

    Submission leavingManifestTo(FastPath fastPath) {
        this.fastPath = fastPath;
        return this;
    }

    /** Present if the run may leave a manifest. */
    Optional<FastPath> fastPath() {
        return Optional.ofNullable(fastPath);
    }

    Submission asPartOf(PartialRun whole) {
        partial = whole;
        return this;
    }

    /** Present if the problem is only a part of the workflow. */
    Optional<PartialRun> partial() {
        return Optional.ofNullable(partial);
    }

    /** Of the whole workflow, as far as it is known. */
    int taskCount() {
        return partial == null ? problem.workflow().taskCount() : partial.wholeTaskCount();
    }

    /** Of the whole workflow, as far as it is known. */
    public RunOutline outline() {
        return partial == null
                ? RunOutline.of(problem)
                : RunOutline.of(partial.manifest().summary(), problem.siteCount(), problem.guessedTasks());
    }

    Submission fedBy(Intake intake) {
        this.intake = intake;
        return this;
    }

    /** Present if the run is an open one. */
    public Optional<Intake> intake() {
        return Optional.ofNullable(intake);
    }

    /** Goes on with a detached run, and begins none. */
    public Submission resuming(Resumption resumption) {
        this.resumption = resumption;
        return this;
    }

    /** Displaces a coordinator at a site whose journal cannot be had. These are the successes that it has left on record elsewhere. */
    public Submission takingOver(List<ExecutionRows> executions) {
        takenOver = executions;
        return this;
    }

    /** Empty unless it is {@link #takingOver}. */
    Optional<List<ExecutionRows>> takenOver() {
        return Optional.ofNullable(takenOver);
    }

    FolderLock lock(StateFolder state) throws IOException {
        String name = problem.workflow().name();
        return resumption == null && takenOver == null
                ? FolderLock.takeForRun(state, name)
                : FolderLock.takeDespiteDetachedRun(state, "a run of " + name, READERS_TIME);
    }

    boolean collectsFailedRun() {
        return resumption != null && resumption.collectsFailedRun();
    }

    public boolean isAtSite() {
        return resumption != null && resumption.atSite() != null;
    }

    public PlanOptions planning() {
        return planning;
    }

    void grownTo(Problem grown) {
        problem = grown;
    }

    /** With the tasks that its run has gained so far. */
    public Problem problem() {
        return problem;
    }

    public String title() {
        return title;
    }

    public RunSettings settings(StateFolder state) {
        return new RunSettings(
                state,
                results,
                keepGoing,
                replan && Planner.canReplan(planning.strategy()) ? planning : null,
                forcing::tasksOf,
                resumption);
    }

    /** What the journal keeps of it. */
    RecordedSubmission recorded() {
        Workflow workflow = problem.workflow();
        return recorded(workflow.name(), workflow.folder(), results, problem.platform(), planning, keepGoing);
    }

    static RecordedSubmission recorded(
            String workflow, Path folder, Path results, Platform platform, PlanOptions planning, boolean keepGoing) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "results",
                results.toString(),
                "keepGoing",
                String.valueOf(keepGoing),
                "strategy",
                planning.strategy()));
        Optional.ofNullable(platform.file())
                .ifPresent(file -> settings.put(RecordedSubmission.SITES_FILE, file.toString()));
        return new RecordedSubmission(workflow, folder, settings);
    }

    /** Plans the tasks that earlier runs have left to do. */
    Plan plan(Problem remaining) {
        return plan == null ? planOrMakeDo(remaining, () -> Planner.plan(remaining, planning)) : plan;
    }

    /** A site may lack METIS, or the user's own strategy. That is no reason to lose the run. */
    Plan planOrMakeDo(Problem remaining, Supplier<Plan> planner) {
        try {
            return planner.get();
        } catch (BadInputException e) {
            if (!isAtSite()) {
                throw e;
            }
            return Planner.plan(
                    remaining, new PlanOptions(FALLBACK_STRATEGY, planning.seed(), planning.slack(), false));
        }
    }
}
