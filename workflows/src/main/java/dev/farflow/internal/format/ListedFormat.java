package dev.farflow.internal.format;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import dev.farflow.internal.document.Document;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.listing.ListedJob;
import dev.farflow.internal.listing.Lister;
import dev.farflow.internal.listing.SatisfiedJobs;
import dev.farflow.internal.listing.SearchPaths;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.JobTraits;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.SiteOnlyFiles;
import dev.farflow.internal.workflow.ToolRules;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A format whose jobs a {@link Lister} lists. They are converted to Farflow's own format, and get the same checks. */
record ListedFormat(Lister lister) implements Format {

    @Override
    public String name() {
        return lister.format();
    }

    @Override
    public boolean recognises(Path file) {
        return lister.recognises(file);
    }

    @Override
    public Workflow read(Path file, ReadOptions options) {
        ListRequest request = new ListRequest(
                file,
                options.targets(),
                options.params(),
                options.warnings(),
                options.delivered(),
                options.largestNode());
        if (!Files.isRegularFile(file)) {
            throw new BadInputException(request.location(), "there is no such file");
        }
        Relisting relisting = options.memo().getLasting("listing", Relisting.class, Relisting::new);
        UnionListing.Result union = UnionListing.list(
                lister,
                request,
                options.siteData(),
                excluded(request.folder(), options),
                relisting.begin(request, options.arrivals()));
        JobList toRun =
                new SatisfiedJobs(request, Sets.union(options.delivered(), relisting.made())).removeFrom(union.jobs());
        if (toRun.jobs().isEmpty()) {
            throw new BadInputException(request.location(), "the targets need no job that runs a command");
        }
        JobList listed = relisting.prepare(toRun, request);
        Workflow workflow = WorkflowFile.read(
                Document.of(tree(listed, request, union.siteFiles(), options.included()), file.toString())
                        .mapping(),
                file,
                options.forListedJobs());
        if (!listed.needed().isEmpty()) {
            workflow = workflow.withResults(resultPaths(listed));
        }
        return withRules(
                relisting.complete(workflow, listed.remainder(), request.location()),
                listed,
                request,
                options,
                union.siteFiles());
    }

    private static List<String> resultPaths(JobList listed) {
        Map<String, List<String>> outputs =
                listed.jobs().stream().collect(Collectors.toMap(ListedJob::id, ListedJob::outputs));
        Set<String> made = outputs.values().stream().flatMap(List::stream).collect(Collectors.toSet());
        return listed.results().stream()
                .flatMap(result ->
                        made.contains(result) ? Stream.of(result) : outputs.getOrDefault(result, List.of()).stream())
                .toList();
    }

    private static Workflow withRules(
            Workflow workflow, JobList listed, ListRequest request, ReadOptions options, SiteOnlyFiles siteFiles) {
        Map<String, JobTraits> traits =
                listed.jobs().stream().collect(Collectors.toMap(ListedJob::id, ListedJob::traits));
        return workflow.with(
                new ToolRules(
                        request.name(),
                        IntStream.range(0, workflow.taskCount())
                                .mapToObj(task ->
                                        traits.getOrDefault(workflow.task(task).id(), JobTraits.NONE))
                                .toList(),
                        listed.serial(),
                        options.excluded(),
                        siteFiles,
                        Set.copyOf(listed.temporary()),
                        Set.copyOf(listed.remainder().consulted())),
                null);
    }

    /** The excluded paths that lie in the folder, relative to it. */
    private static Set<String> excluded(Path folder, ReadOptions options) {
        return options.excluded().stream()
                .map(name -> folder.resolve(name).normalize())
                .filter(path -> path.startsWith(folder) && !path.equals(folder))
                .map(path -> folder.relativize(path).toString())
                .collect(Collectors.toSet());
    }

    private static Map<String, Object> tree(
            JobList listed, ListRequest request, SiteOnlyFiles siteFiles, List<String> included) {
        Set<String> made =
                listed.jobs().stream().flatMap(job -> job.outputs().stream()).collect(Collectors.toSet());
        InputPaths paths = new InputPaths(request.folder(), siteFiles, made);
        Set<String> named = new HashSet<>();
        Map<String, List<String>> spellings = new HashMap<>();
        Function<String, Stream<String>> input = path -> spellings
                .computeIfAbsent(path, unused -> {
                    List<String> found = paths.of(path);
                    named.addAll(found);
                    return found.stream().map(LiteralPaths::of).toList();
                })
                .stream();
        // What --include names may be a pattern, so it is literal only where it stands for a directory's files.
        List<String> patterns = included.stream()
                .flatMap(path -> paths.of(path).equals(List.of(paths.withSlash(path)))
                        ? Stream.of(paths.withSlash(path).replace("$", "$$"))
                        : input.apply(path))
                .toList();
        Map<String, Object> tasks = new LinkedHashMap<>();
        for (ListedJob job : Lists.transform(listed.jobs(), SearchPaths::onTheNode)) {
            Map<String, Object> task = new LinkedHashMap<>(job.settings());
            task.put("kind", job.kind());
            task.put("run", job.script().isBlank() ? "true" : job.script());
            task.put("inputs", job.inputs().stream().flatMap(input).toList());
            task.put(
                    "files",
                    Stream.concat(job.helpers().stream().flatMap(input), patterns.stream())
                            .distinct()
                            .toList());
            task.put("outputs", job.outputs().stream().map(LiteralPaths::of).toList());
            if (job.settings().get("streams") instanceof List<?> streams) {
                task.put(
                        "streams",
                        streams.stream()
                                .map(path -> LiteralPaths.of(String.valueOf(path)))
                                .toList());
            }
            task.put("after", job.after());
            if (tasks.put(job.id(), new Document.OnLine(task, job.line())) != null) {
                throw new BadInputException(
                        new Location(request.file().toString(), job.line()),
                        "two jobs are named " + Spelling.quote(job.id()));
            }
        }
        boolean stars = Stream.of(made, named, listed.results(), listed.needed())
                .flatMap(Collection::stream)
                .anyMatch(LiteralPaths::needsParams);
        return Map.of(
                "name",
                nameOf(request),
                "params",
                stars ? LiteralPaths.PARAMS : Map.of(),
                "tasks",
                tasks,
                "results",
                Stream.concat(listed.results().stream(), listed.needed().stream())
                        .map(LiteralPaths::of)
                        .toList());
    }

    /** The workflow's name: the file's, or the folder's if the file has a generic name such as {@code Makefile}. */
    private static String nameOf(ListRequest request) {
        String name = request.file().getFileName().toString();
        return name.contains(".") || request.folder().getFileName() == null
                ? MoreFiles.getNameWithoutExtension(request.file())
                : request.folder().getFileName().toString();
    }
}
