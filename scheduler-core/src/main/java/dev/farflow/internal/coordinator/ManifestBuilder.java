package dev.farflow.internal.coordinator;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.format.Observations;
import dev.farflow.internal.manifest.Dependencies;
import dev.farflow.internal.manifest.FileFact;
import dev.farflow.internal.manifest.FolderIndex;
import dev.farflow.internal.manifest.Manifest;
import dev.farflow.internal.manifest.Places;
import dev.farflow.internal.plan.Results;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** Gathers what a successful run has depended on. It reads no file: the next run checks each against what it should hold. */
final class ManifestBuilder {
    /** Two versions of one file are both kept, so that no check passes. */
    private record Claim(FileFact.Kind kind, String path, Version version) {}

    private final RunScan scan;
    private final Workflow workflow;
    private final IntFunction<Optional<Version>> versions;
    private final RunReport report;
    private final List<Remark> staleFiles;
    private final Map<Claim, FileFact> files = new LinkedHashMap<>();
    private final List<String> absent = new ArrayList<>();
    private final List<String> replicas = new ArrayList<>();

    ManifestBuilder(RunScan scan, IntFunction<Optional<Version>> versions, RunReport report) {
        this.scan = scan;
        this.versions = versions;
        this.report = report;
        workflow = scan.problem.workflow();
        staleFiles = report.remarks().stream()
                .filter(remark -> remark.kind() == Remark.Kind.STALE_FILE)
                .toList();
    }

    /** For a run that has read its workflow. */
    Manifest afterReading(Observations reading, List<String> warnings, String graph) throws IOException {
        reading.opened()
                .forEach((file, content) ->
                        add(new FileFact(FileFact.Kind.DEFINITION, file.toString(), content.version(), content)));
        return build(reading.answers(), RunOutline.of(scan.problem), warnings, graph);
    }

    /** The earlier manifest still speaks for all but the changed inputs, and the outputs of the tasks that were taken in. */
    Manifest afterPartialRun(PartialRun run) throws IOException {
        Manifest earlier = run.manifest();
        Set<String> outputs = workflow.tasksAndExamples()
                .flatMap(task -> task.outputs().stream())
                .map(path -> workflow.folder().resolve(path).toString())
                .collect(Collectors.toSet());
        for (FileFact file : earlier.dependencies().restamped(scan.digests).files()) {
            boolean superseded =
                    (file.kind() == FileFact.Kind.INPUT && run.changedInputs().contains(file.path()))
                            || (file.kind() == FileFact.Kind.OUTPUT && outputs.contains(file.path()));
            if (!superseded) {
                add(file);
            }
        }
        earlier.dependencies().absent().stream()
                .filter(path -> workflow.findFile(path).isEmpty())
                .forEach(absent::add);
        return build(
                earlier.dependencies().answers(),
                RunOutline.of(earlier.summary(), scan.problem.siteCount(), 0),
                earlier.summary().warnings(),
                earlier.graph());
    }

    private Manifest build(
            Map<Observations.Question, String> answers, RunOutline outline, List<String> warnings, String graph)
            throws IOException {
        scan.past.inputs().forEach((file, version) -> add(FileFact.Kind.INPUT, workflow.path(file), version));
        scan.outside.seen().forEach((path, version) -> add(FileFact.Kind.OUTSIDE, path, version));
        addOutputs();
        List<FileFact> facts = List.copyOf(files.values());
        return new Manifest(
                new Dependencies(
                        answers, facts, absent, replicas, Places.of(facts, workflow.folder(), outline.resultsLeft())),
                new Manifest.Summary(
                        workflow.name(),
                        report.strategy(),
                        warnings,
                        outline.resultsAtHome(),
                        outline.resultsLeft(),
                        report.outcome().placements(),
                        staleFiles),
                graph);
    }

    private void addOutputs() {
        Results results = scan.problem.results();
        FolderIndex folder = new FolderIndex(workflow.folder());
        Set<String> stale = staleFiles.stream().map(Remark::subject).collect(Collectors.toSet());
        for (int task = 0; task < workflow.taskCount(); task++) {
            for (int file : workflow.writes(task)) {
                String path = workflow.path(file);
                Version version = versions.apply(file).orElseThrow();
                if (stale.contains(path)) {
                    add(FileFact.Kind.STALE_OUTPUT, path, version);
                } else if (results.comesHome(file) || folder.has(path)) {
                    add(FileFact.Kind.OUTPUT, path, version);
                } else {
                    absent.add(path);
                }
                if (results.stays(file)) {
                    replicas.add(ReplicaKey.of(path, version));
                }
            }
        }
    }

    private void add(FileFact.Kind kind, String path, Version version) {
        add(FileFact.of(kind, workflow.folder().resolve(path), version, scan.digests));
    }

    private void add(FileFact file) {
        files.put(new Claim(file.kind(), file.path(), file.version()), file);
    }
}
