package dev.farflow.internal.format;

import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.LargestNode;
import dev.farflow.internal.workflow.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Everything besides the file and its folder that affects how a workflow is read. Each {@code with} method returns a copy. */
public final class ReadOptions {
    public static final ReadOptions DEFAULT = new ReadOptions(Map.of(), List.of(), Map.of(), Set.of(), false);

    private Map<String, String> params;
    private List<String> targets;
    private Map<String, FileTree> siteData;
    private Supplier<Set<String>> delivered;
    private boolean remoteSites;
    private List<String> excluded;
    private UriFiles uris = UriFiles.NONE;
    private List<String> included = List.of();
    private Consumer<String> warnings = warning -> {};
    private long maxTasks = SizeLimit.MAX_TASKS;
    private LargestNode largestNode = LargestNode.thisMachine();
    private Arrivals arrivals = Arrivals.NONE;
    private boolean confinesFiles;
    private @Nullable Memo memo;
    private @Nullable EarlierTasks earlier;
    private @Nullable HomeSnapshot snapshot;
    private @Nullable Observations observations;
    private Consumer<String> openCheck = path -> {};

    /** Options that exclude nothing and refuse URIs. */
    public ReadOptions(
            Map<String, String> params,
            List<String> targets,
            Map<String, FileTree> siteData,
            Set<String> delivered,
            boolean remoteSites) {
        this(params, targets, siteData, delivered, remoteSites, List.of());
    }

    /** Options that refuse URIs. */
    public ReadOptions(
            Map<String, String> params,
            List<String> targets,
            Map<String, FileTree> siteData,
            Set<String> delivered,
            boolean remoteSites,
            List<String> excluded) {
        this.params = params;
        this.targets = targets;
        this.siteData = siteData;
        this.delivered = () -> delivered;
        this.remoteSites = remoteSites;
        this.excluded = excluded;
    }

    private ReadOptions copy(Consumer<ReadOptions> change) {
        ReadOptions copy = new ReadOptions(params, targets, siteData, Set.of(), remoteSites, excluded);
        copy.delivered = delivered;
        copy.uris = uris;
        copy.included = included;
        copy.warnings = warnings;
        copy.maxTasks = maxTasks;
        copy.largestNode = largestNode;
        copy.arrivals = arrivals;
        copy.confinesFiles = confinesFiles;
        copy.memo = memo;
        copy.earlier = earlier;
        copy.snapshot = snapshot;
        copy.observations = observations;
        copy.openCheck = openCheck;
        change.accept(copy);
        return copy;
    }

    /** Values that replace those under {@code params}. */
    public Map<String, String> params() {
        return params;
    }

    /** Paths, task keys or task ids. If there are any, they replace {@code results}. */
    public List<String> targets() {
        return targets;
    }

    /** Each site's {@code data}, by the site's name. */
    public Map<String, FileTree> siteData() {
        return siteData;
    }

    /** Paths that earlier runs delivered to the workflow's folder. */
    public Set<String> delivered() {
        return delivered.get();
    }

    /** Whether any site is remote, and so may have an absolute input that this machine lacks. */
    public boolean remoteSites() {
        return remoteSites;
    }

    /** Inputs that patterns skip, and that no task may name. */
    public List<String> excluded() {
        return excluded;
    }

    /** Looks up the files that URIs name. */
    public UriFiles uris() {
        return observations == null ? uris : observations.watching(uris);
    }

    /** Paths or patterns that every job of another tool's file gets as helpers. */
    public List<String> included() {
        return included;
    }

    /** Receives each warning. */
    public Consumer<String> warnings() {
        return warnings;
    }

    /** How many tasks the rules may expand to. */
    public long maxTasks() {
        return maxTasks;
    }

    /** What another tool's jobs may ask for. */
    public LargestNode largestNode() {
        return largestNode;
    }

    /** What the run has learnt of its tasks' outputs. */
    public Arrivals arrivals() {
        return arrivals;
    }

    /** Shared by the readings of one run. Outside a run, it is new each time. */
    public Memo memo() {
        return memo == null ? new Memo() : memo;
    }

    /** Given the path of each sheet before that is opened. It may throw a {@link BadInputException}. */
    public Consumer<String> openCheck() {
        return openCheck;
    }

    /** Whether any site confines files. */
    public boolean confinesFiles() {
        return confinesFiles;
    }

    public ReadOptions withConfinement(boolean any) {
        return copy(copy -> copy.confinesFiles = any);
    }

    /** Present if the workflow is to be added to an open run. */
    Optional<EarlierTasks> earlier() {
        return Optional.ofNullable(earlier);
    }

    public ReadOptions addingTo(EarlierTasks run) {
        return copy(copy -> copy.earlier = run);
    }

    /** What stands for the user's machine, where that is out of reach. */
    Optional<HomeSnapshot> snapshot() {
        return Optional.ofNullable(snapshot);
    }

    ReadOptions withSnapshot(HomeSnapshot home) {
        return copy(copy -> copy.snapshot = home);
    }

    /** Present if what the reading learns of this machine is to be recorded. */
    Optional<Observations> observations() {
        return Optional.ofNullable(observations);
    }

    public ReadOptions observedBy(Observations recorder) {
        return copy(copy -> copy.observations = recorder);
    }

    public ReadOptions withMemo(Memo shared) {
        return copy(copy -> copy.memo = shared);
    }

    public ReadOptions withOpenCheck(Consumer<String> check) {
        return copy(copy -> copy.openCheck = check);
    }

    public ReadOptions withUris(UriFiles files) {
        return copy(copy -> copy.uris = files);
    }

    public ReadOptions withLargestNode(LargestNode node) {
        return copy(copy -> copy.largestNode = node);
    }

    public ReadOptions withDelivered(Set<String> paths) {
        return withDelivered(() -> paths);
    }

    /** For paths that take time to find, since most readings do not ask for them. */
    public ReadOptions withDelivered(Supplier<Set<String>> paths) {
        return copy(copy -> copy.delivered = paths);
    }

    public ReadOptions including(List<String> paths) {
        return copy(copy -> copy.included = paths);
    }

    public ReadOptions withWarnings(Consumer<String> reader) {
        return copy(copy -> copy.warnings = reader);
    }

    public ReadOptions withMaxTasks(long most) {
        return copy(copy -> copy.maxTasks = most);
    }

    public ReadOptions withArrivals(Arrivals arrived) {
        return copy(copy -> copy.arrivals = arrived);
    }

    public ReadOptions withSites(Map<String, FileTree> data, boolean anyRemote) {
        return copy(copy -> {
            copy.siteData = data;
            copy.remoteSites = anyRemote;
        });
    }

    /** For a format that can only be read whole. {@code reason} starts the error message. */
    void refuseSelection(Path file, String reason) {
        if (!targets.isEmpty() || !params.isEmpty() || !excluded.isEmpty() || !included.isEmpty()) {
            throw new BadInputException(
                    new Location(file.toString(), 0),
                    reason + "; leave out the targets and --param, and --include or exclude nothing");
        }
    }

    /** The options for jobs that a tool has listed, without the parameters, targets, exclusions and inclusions. */
    ReadOptions forListedJobs() {
        return copy(copy -> {
            copy.memo = null;
            copy.params = Map.of();
            copy.targets = List.of();
            copy.excluded = List.of();
            copy.included = List.of();
        });
    }

    /** A workflow may be read many times, which would repeat its warnings. */
    public static Consumer<String> onceEach(Consumer<String> warnings) {
        Set<String> given = ConcurrentHashMap.newKeySet();
        return warning -> {
            if (given.add(warning)) {
                warnings.accept(warning);
            }
        };
    }
}
