package dev.farflow.internal.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.listing.FolderSpellings;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.FolderView;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.SourceEntry;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.ToolRules;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds the layers of a {@link FolderView} to the DAG that another tool listed. */
public final class ViewedWorkflow {
    /** A large folder is split into several layers, so that after an edit only one has to be sent again. */
    private static final long LAYER_BYTES = 2_000_000;

    private static final int MOST_SOURCE_LAYERS = 8;

    /** The most stamp ancestors whose side files a task gets. It sees only the names of further ones' files. */
    private static final int MOST_STAMP_ANCESTORS = 10;

    /** About what a layer's index takes for an entry, besides its path. */
    private static final int ENTRY_BYTES = 100;

    private static final String CONFINED = "the sites file confines; declare it as an input of this job";

    /** Ways in which a command can learn where it runs. */
    private static final Pattern OWN_FOLDER = Pattern.compile("\\b(PWD|pwd|realpath|readlink|getcwd|abspath)\\b");

    private final Workflow listed;
    private final ToolRules rules;
    private final @Nullable FolderView first;
    private final Set<String> sources = new HashSet<>();
    private final Set<String> made = new HashSet<>();

    private ViewedWorkflow(Workflow listed, ToolRules rules, @Nullable FolderView first) {
        this.first = first;
        this.listed = listed;
        this.rules = rules;
        for (int file = 0; file < listed.fileCount(); file++) {
            (listed.producer(file) == Workflow.NO_TASK ? sources : made)
                    .add(FolderPaths.withoutSlash(listed.path(file)));
        }
    }

    /**
     * Adds a view to a workflow that has {@link ToolRules}.
     *
     * @param state the absolute paths of Farflow's own state, which are not sources even if they are in the folder
     * @param intermediates what earlier runs made for other goals, and left at the sites
     * @param confined accepts the files of the folder whose content must stay out of the source layers
     * @param first if the workflow has grown, its view at the start of the run, whose source layers stay
     */
    public static Workflow of(
            Workflow listed,
            Collection<Path> state,
            List<SourceEntry> intermediates,
            Predicate<String> confined,
            @Nullable FolderView first)
            throws IOException {
        return new ViewedWorkflow(listed, listed.toolRules().orElseThrow(), first)
                .build(state, intermediates, confined);
    }

    private Workflow build(Collection<Path> state, List<SourceEntry> intermediates, Predicate<String> confined)
            throws IOException {
        Set<String> askedFor = new HashSet<>(sources);
        rules.jobs().forEach(job -> Secrets.readBy(job.text()).forEach(askedFor::add));
        Set<String> skipped = skipped(state);
        List<SourceEntry> found = Secrets.withhold(scan(skipped), listed.folder(), rules.file(), askedFor::contains);
        Set<String> scriptPaths = found.stream()
                .filter(entry -> entry.hasContent() && entry.mayBeAScript())
                .map(SourceEntry::path)
                .collect(Collectors.toSet());
        Scripts scripts = new Scripts(listed.folder(), scriptPaths::contains);
        List<JobText> texts = rules.jobs().stream()
                .map(job -> JobText.of(job.text(), listed.folder(), scripts))
                .toList();
        List<SourceEntry> entries = AbsentFiles.withIntermediates(
                ShippingBudget.apply(
                        found.stream()
                                .map(entry -> entry.hasContent() && confined.test(entry.path())
                                        ? entry.withheldBecause(CONFINED)
                                        : entry)
                                .toList(),
                        path -> FolderPaths.andParents(path).anyMatch(sources::contains),
                        texts.stream().anyMatch(text -> text.names("git"))),
                intermediates,
                skipped);
        Map<String, InputFile> atSites = AbsentFiles.addSiteFiles(entries, rules.siteFiles(), skipped);
        if (texts.stream().anyMatch(text -> text.names(".."))) {
            entries.addAll(AbsentFiles.neighbours(listed.folder()));
        }
        FolderView view = new FolderView(
                first == null ? split(entries) : first.sourceLayers(),
                first == null ? heldWhole(entries) : first.inputs(),
                IntStream.range(0, texts.size())
                        .filter(task -> texts.get(task).lists())
                        .boxed()
                        .collect(Collectors.toSet()));
        return new Workflow(
                        listed.name(),
                        listed.folder(),
                        tasks(view, texts, atSites),
                        List.of(),
                        path -> Optional.of(locate(path, view)))
                .withResults(listed.resultPaths())
                .withPending(listed.pending())
                .with(rules, view);
    }

    private List<Task> tasks(FolderView view, List<JobText> texts, Map<String, InputFile> atSites) throws IOException {
        ImpliedInputs implied = new ImpliedInputs(listed, rules, view, atSites);
        List<String> sideLayers = IntStream.range(0, listed.taskCount())
                .mapToObj(task ->
                        FolderView.sideLayer(rules.file(), listed.task(task).id()))
                .toList();
        List<Set<Integer>> stamps = stampAncestors();
        List<Task> tasks = new ArrayList<>();
        for (int task = 0; task < listed.taskCount(); task++) {
            if (listed.isBuiltin(task)) {
                tasks.add(listed.task(task));
                continue;
            }
            ImpliedInputs.Needs needs = implied.of(task, texts.get(task));
            needs.tasks().addAll(stamps.get(task));
            Task viewed = withLayers(task, needs, view, sideLayers);
            tasks.add(viewed.running(Scripts.inheriting(viewed.command(), texts.get(task).scripts().stream())));
        }
        return tasks;
    }

    /**
     * Each task's ancestors whose outputs are stamps. Their real results, such as an index, are side files, which go to
     * all their descendants.
     */
    private List<Set<Integer>> stampAncestors() {
        List<Set<Integer>> stamps = new ArrayList<>(Collections.nCopies(listed.taskCount(), Set.of()));
        for (int task : listed.topologicalOrder()) {
            stamps.set(
                    task,
                    Arrays.stream(listed.parents(task))
                            .boxed()
                            .flatMap(parent -> Stream.concat(
                                    stamps.get(parent).stream(),
                                    rules.jobs().get(parent).stamp() ? Stream.of(parent) : Stream.empty()))
                            .distinct()
                            .limit(MOST_STAMP_ANCESTORS)
                            .collect(Collectors.toSet()));
        }
        return stamps;
    }

    private Set<String> skipped(Collection<Path> state) {
        Path folder = listed.folder();
        Set<String> skipped = new HashSet<>(made);
        state.forEach(path -> skipped.add(folder.relativize(path).toString()));
        for (String name : rules.excluded()) {
            Path path = folder.resolve(name).normalize();
            boolean exists = Files.exists(path, LinkOption.NOFOLLOW_LINKS)
                    || rules.siteFiles()
                            .excluded()
                            .contains(folder.relativize(path).toString());
            if (!path.startsWith(folder) || path.equals(folder) || !exists) {
                throw new BadInputException(
                        "--exclude names " + Spelling.quote(name) + ", which is not in the workflow's folder");
            }
            skipped.add(folder.relativize(path).toString());
        }
        return skipped;
    }

    private List<SourceEntry> scan(Set<String> skipped) throws IOException {
        Set<String> declared = new HashSet<>();
        Stream.concat(sources.stream(), made.stream())
                .flatMap(FolderPaths::andParents)
                .forEach(declared::add);
        // A link to a directory must become a directory if the sites have files to put in it.
        rules.siteFiles().entries().keySet().stream()
                .map(path -> FolderPaths.parent(FolderPaths.withoutSlash(path)))
                .distinct()
                .flatMap(FolderPaths::andParents)
                .forEach(declared::add);
        return new FolderScan(listed.folder(), skipped, declared).list();
    }

    /**
     * The declared inputs that the layers hold completely. One with a link does not count, since it may lead elsewhere.
     */
    private Set<String> heldWhole(List<SourceEntry> entries) {
        Set<String> whole = new HashSet<>();
        entries.stream().filter(entry -> sources.contains(entry.path())).forEach(entry -> whole.add(entry.path()));
        Stream.concat(
                        entries.stream()
                                .filter(entry -> !entry.isShipped() || entry.kind() == SourceEntry.Kind.LINK)
                                .map(SourceEntry::path),
                        rules.excluded().stream()
                                .map(name -> Path.of(name).normalize().toString()))
                .flatMap(FolderPaths::andParents)
                .forEach(whole::remove);
        Set<String> inputs = new HashSet<>();
        for (int file = 0; file < listed.fileCount(); file++) {
            if (whole.contains(FolderPaths.withoutSlash(listed.path(file)))) {
                inputs.add(listed.path(file));
            }
        }
        return inputs;
    }

    private static Map<String, List<SourceEntry>> split(List<SourceEntry> entries) {
        int count = (int) Math.min(MOST_SOURCE_LAYERS, Long.highestOneBit(1 + bytes(entries) / LAYER_BYTES));
        List<List<SourceEntry>> parts =
                Stream.<List<SourceEntry>>generate(ArrayList::new).limit(count).toList();
        for (SourceEntry entry : entries) {
            int hash =
                    Hashing.murmur3_32_fixed().hashString(entry.path(), UTF_8).asInt();
            parts.get(Math.floorMod(hash, count)).add(entry);
        }
        Map<String, List<SourceEntry>> layers = new LinkedHashMap<>();
        parts.forEach(part -> layers.put(FolderView.sourceLayer(layers.size()), part));
        return layers;
    }

    private static long bytes(List<SourceEntry> entries) {
        return entries.stream()
                .mapToLong(entry -> ENTRY_BYTES + entry.path().length() + (entry.isShipped() ? entry.bytes() : 0))
                .sum();
    }

    /**
     * Adds the layers to a task. Reading a parent's side layer orders the two tasks, so {@code after} keeps only the
     * parents with stamps, whose readers must run again whenever they do.
     */
    private Task withLayers(int number, ImpliedInputs.Needs needs, FolderView view, List<String> sideLayers) {
        Task task = listed.task(number);
        Set<Integer> parents = new TreeSet<>(needs.tasks());
        // A file that was unpacked comes with the side files of the job that made its directory.
        Arrays.stream(listed.parents(number))
                .filter(parent -> !getsOnlyStreams(number, parent))
                .map(parent -> listed.isBuiltin(parent) ? listed.parents(parent)[0] : parent)
                .forEach(parents::add);
        needs.files().stream()
                .flatMapToInt(path -> listed.findFile(path).stream())
                .map(listed::producer)
                .filter(producer -> producer != Workflow.NO_TASK)
                .forEach(parents::add);
        Set<String> helpers = new LinkedHashSet<>(task.helpers());
        helpers.addAll(needs.files());
        helpers.addAll(view.sourceLayers().keySet());
        parents.forEach(parent -> helpers.add(sideLayers.get(parent)));
        Set<String> reads = Sets.union(helpers, Set.copyOf(task.inputs()));
        return new Task(
                task.id(),
                task.kind(),
                task.command().inheriting(rules.jobs().get(number).text(), System.getenv()),
                task.inputs().stream()
                        .filter(input -> !comesWithItsDirectory(input, reads))
                        .toList(),
                List.copyOf(helpers),
                Stream.concat(task.outputs().stream(), Stream.of(sideLayers.get(number)))
                        .toList(),
                Arrays.stream(listed.reads(number))
                        .map(listed::producer)
                        .filter(parent -> parent != Workflow.NO_TASK
                                && rules.jobs().get(parent).stamp())
                        .distinct()
                        .mapToObj(parent -> listed.task(parent).id())
                        .toList(),
                task.demand(),
                task.policy().withStreams(streamsOf(number)),
                task.estimate(),
                task.location());
    }

    /** A view's own path is taken out of a file that a job writes, but cannot be taken out of a pipe. */
    private List<String> streamsOf(int task) {
        List<String> streams = listed.task(task).policy().streams();
        String text = rules.jobs().get(task).text();
        return streams.isEmpty()
                        || FolderSpellings.of(listed.folder()).stream().anyMatch(home -> text.contains(home.toString()))
                        || OWN_FOLDER.matcher(text).find()
                ? List.of()
                : streams;
    }

    /** Such a job may start before its parent has ended, so it cannot count on that one's side files. */
    private boolean getsOnlyStreams(int task, int parent) {
        List<String> streams = streamsOf(parent);
        return !streams.isEmpty()
                && !listed.task(task).after().contains(listed.task(parent).id())
                && Arrays.stream(listed.reads(task))
                        .filter(file -> listed.producer(file) == parent)
                        .allMatch(file -> streams.contains(listed.path(file)));
    }

    private boolean comesWithItsDirectory(String input, Set<String> reads) {
        return listed.unpackedFrom(listed.findFile(input).orElseThrow()).isPresent()
                && FolderPaths.andParents(FolderPaths.parent(FolderPaths.withoutSlash(input)))
                        .anyMatch(directory -> reads.contains(directory + "/"));
    }

    private InputFile locate(String path, FolderView view) {
        OptionalInt declared = listed.findFile(path);
        List<SourceEntry> layer = view.sourceLayers().get(path);
        if (declared.isPresent()) {
            return listed.input(declared.getAsInt());
        }
        InputFile atSites = rules.siteFiles().entries().get(path);
        if (atSites != null) {
            return atSites;
        }
        return new InputFile(
                layer == null ? listed.folder().resolve(path).toFile().length() : bytes(layer), true, Set.of());
    }
}
