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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** Gathers what a successful run has depended on. It reads no file: the next run checks each against what it should hold. */
final class ManifestBuilder {
    private final RunScan scan;
    private final Workflow workflow;
    private final IntFunction<Optional<Version>> versions;
    private final List<Remark> staleFiles;
    private final List<FileFact> files = new ArrayList<>();
    private final List<String> absent = new ArrayList<>();
    private final List<String> replicas = new ArrayList<>();

    ManifestBuilder(RunScan scan, IntFunction<Optional<Version>> versions) {
        this.scan = scan;
        this.versions = versions;
        workflow = scan.problem.workflow();
        staleFiles = scan.remarks.all().stream()
                .filter(remark -> remark.kind() == Remark.Kind.STALE_FILE)
                .toList();
    }

    Manifest build(Observations reading, List<String> warnings, RunReport report) throws IOException {
        reading.opened()
                .forEach((file, content) ->
                        files.add(new FileFact(FileFact.Kind.DEFINITION, file.toString(), content.version(), content)));
        scan.past.inputs().forEach((file, version) -> add(FileFact.Kind.INPUT, workflow.path(file), version));
        scan.outside.seen().forEach((path, version) -> add(FileFact.Kind.INPUT, path, version));
        addOutputs();
        RunOutline outline = RunOutline.of(scan.problem);
        return new Manifest(
                new Dependencies(
                        reading.answers(),
                        files,
                        absent,
                        replicas,
                        Places.of(files, workflow.folder(), outline.resultsLeft())),
                new Manifest.Summary(
                        workflow.name(),
                        report.strategy(),
                        warnings,
                        outline.resultsAtHome(),
                        outline.resultsLeft(),
                        report.outcome().placements(),
                        staleFiles));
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
        files.add(FileFact.of(kind, workflow.folder().resolve(path), version, scan.digests));
    }
}
