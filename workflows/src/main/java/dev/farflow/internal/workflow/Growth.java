package dev.farflow.internal.workflow;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds to a workflow what a later reading of it has found. Its tasks and files keep their numbers. */
public final class Growth {
    private final Workflow known;
    private final Workflow later;

    private Growth(Workflow known, Workflow later) {
        this.known = known;
        this.later = later;
    }

    /**
     * A task that is known stays as it is, since the user may have added files to the folder meanwhile.
     *
     * @throws BadInputException if the new tasks do not fit with the known ones
     */
    public static Workflow merge(Workflow known, Workflow later) {
        return new Growth(known, later).merge();
    }

    /** Puts the additions' tasks after the known ones. It takes time in proportion to the whole workflow. */
    public static Workflow append(Workflow known, List<Addition> additions) {
        List<Task> tasks = new ArrayList<>();
        IntStream.range(0, known.taskCount()).mapToObj(known::task).forEach(tasks::add);
        List<String> results = new ArrayList<>(known.resultPaths());
        List<String> targets = new ArrayList<>(targets(known).toList());
        Map<String, InputFile> sources = new HashMap<>();
        for (Addition addition : additions) {
            tasks.addAll(addition.tasks());
            results.addAll(addition.results());
            targets.addAll(addition.targets());
            addition.sources().forEach(sources::putIfAbsent);
        }
        return known.renumbered(
                        tasks,
                        path -> known.findFile(path).stream()
                                .mapToObj(known::input)
                                .findFirst()
                                .or(() -> Optional.ofNullable(sources.get(path))))
                .withResults(results)
                .withTargets(targets);
    }

    /** A known task that the later reading lacks, or gives another command or other files. */
    public static Optional<Task> firstChanged(Workflow known, Workflow later) {
        return IntStream.range(0, known.taskCount())
                .mapToObj(known::task)
                .filter(task -> later.findTask(task.id()).stream()
                        .mapToObj(later::task)
                        .noneMatch(now -> now.command().equals(task.command())
                                && now.inputs().equals(task.inputs())
                                && now.helpers().equals(task.helpers())
                                && now.outputs().equals(task.outputs())))
                .findFirst();
    }

    private Workflow merge() {
        int[] added = IntStream.range(0, later.taskCount())
                .filter(task -> known.findTask(later.task(task).id()).isEmpty())
                .toArray();
        List<Task> tasks = new ArrayList<>(known.taskCount() + added.length);
        IntStream.range(0, known.taskCount()).mapToObj(known::task).forEach(tasks::add);
        for (int task : added) {
            Arrays.stream(later.writes(task)).forEach(this::checkComesInTime);
            tasks.add(later.task(task));
        }
        Workflow grown = known.renumbered(tasks, this::findInput);
        Workflow whole = grown.withResults(Stream.concat(known.resultPaths().stream(), later.resultPaths().stream())
                        .filter(path -> grown.findFile(path).isPresent())
                        .toList())
                .withTargets(Stream.concat(targets(known), targets(later)).toList())
                .withPending(later.pending());
        return known.toolRules()
                .map(rules -> whole.with(withJobs(rules, added), view(added)))
                .orElse(whole);
    }

    /** A task that is known may have run already, so it cannot come to depend on a new one. */
    private void checkComesInTime(int file) {
        String path = later.path(file);
        Task maker = later.task(later.producer(file));
        Stream.concat(
                        known.findFile(path).stream()
                                .flatMap(same -> Arrays.stream(known.readers(same)))
                                .mapToObj(known::task),
                        Arrays.stream(later.readers(file)).mapToObj(later::task))
                .filter(reader -> known.findTask(reader.id()).isPresent())
                .findFirst()
                .ifPresent(reader -> {
                    throw new BadInputException(
                            maker.location(),
                            "task " + maker.id() + " makes " + path + ", but " + reader.id()
                                    + " reads that, and was set going before this was known; run again if files have been added to the folder, or else write that output to another directory");
                });
    }

    private Optional<InputFile> findInput(String path) {
        return Stream.of(known, later)
                .flatMap(workflow -> workflow.findFile(path).stream()
                        .filter(file -> workflow.producer(file) == Workflow.NO_TASK)
                        .mapToObj(workflow::input))
                .findFirst();
    }

    private static Stream<String> targets(Workflow workflow) {
        return IntStream.range(0, workflow.fileCount())
                .filter(workflow::isTarget)
                .mapToObj(workflow::path);
    }

    private ToolRules withJobs(ToolRules rules, int[] added) {
        List<JobTraits> jobs = new ArrayList<>(rules.jobs());
        Arrays.stream(added)
                .mapToObj(later.toolRules().orElseThrow().jobs()::get)
                .forEach(jobs::add);
        ToolRules now = later.toolRules().orElseThrow();
        return new ToolRules(
                rules.file(),
                jobs,
                rules.serial(),
                rules.excluded(),
                rules.siteFiles(),
                Set.copyOf(Sets.union(rules.temporary(), now.temporary())),
                now.consulted());
    }

    /** The source layers stay those of the first reading. */
    private @Nullable FolderView view(int[] added) {
        FolderView view = known.view().orElse(null);
        if (view == null) {
            return null;
        }
        Set<Integer> listers = new HashSet<>(view.listers());
        IntStream.range(0, added.length)
                .filter(i -> later.view().orElseThrow().listers().contains(added[i]))
                .forEach(i -> listers.add(known.taskCount() + i));
        return new FolderView(view.sourceLayers(), view.inputs(), listers);
    }
}
