package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.manifest.FolderIndex;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Remarks on the user's files that have the name of one of the workflow's, but that the run does not use. */
record UnusedFiles(Problem problem, Remarks remarks) {
    /** Copies under a site's {@code data} that differ in size. One of the same size is found out when it is read. */
    void findAtSites(SiteData data, RunScan scan) throws IOException, InterruptedException {
        Workflow workflow = problem.workflow();
        for (Site site : data.sites()) {
            List<String> paths = IntStream.range(0, workflow.fileCount())
                    .filter(file -> workflow.producer(file) == Workflow.NO_TASK
                            && !workflow.isUri(file)
                            && !workflow.isSourceLayer(file)
                            && !workflow.isAbsoluteInput(file)
                            && !workflow.path(file).startsWith("../")
                            && !workflow.input(file).sites().contains(site.name()))
                    .mapToObj(workflow::path)
                    .toList();
            data.describe(site, paths).forEach((path, copy) -> passOver(site, path, copy.getBytes()));
            if (site.index() == problem.platform().home() && !site.remote() && site.hasMountedData()) {
                compareWithFolder(site, scan);
            }
        }
    }

    /** The home site never reads its copy of a file that the folder has too. */
    private void compareWithFolder(Site home, RunScan scan) throws IOException {
        Workflow workflow = problem.workflow();
        Path data = Path.of(requireNonNull(home.data()));
        if (!Files.exists(data) || Files.isSameFile(data, workflow.folder())) {
            return;
        }
        scan.past.inputs().forEach((file, version) -> {
            InputFile input = workflow.input(file);
            if (!workflow.isUri(file)
                    && input.atHome()
                    && input.sites().contains(home.name())
                    && differs(data.resolve(workflow.path(file)), version, scan.digests::identify)) {
                passOver(home, workflow.path(file), input.bytes());
            }
        });
    }

    private void passOver(Site site, String path, long bytes) {
        InputFile used =
                problem.workflow().input(problem.workflow().findFile(path).orElseThrow());
        remarks.add(
                Remark.Kind.COPY_PASSED_OVER,
                path + " at " + site.name(),
                "the copy of " + path + " at site " + site.name() + " (" + Units.formatBytes(bytes)
                        + ") was passed over and not used, since it differs from the one in the workflow's folder"
                        + (used.bytes() == 0
                                ? ", which is EMPTY. If that is only a placeholder, delete it and run again"
                                : " (" + Units.formatBytes(used.bytes()) + ")"));
    }

    /** Files in the folder at the paths of outputs that are not delivered. Tasks never read those. */
    void findInFolder(Path folder, Digests digests, IntFunction<Optional<Version>> versions) {
        FolderIndex index = new FolderIndex(folder);
        Workflow workflow = problem.workflow();
        for (int file = 0; file < workflow.fileCount(); file++) {
            if (workflow.producer(file) == Workflow.NO_TASK
                    || problem.results().comesHome(file)
                    || workflow.isSideLayer(file)
                    || workflow.task(workflow.producer(file))
                            .command()
                            .interpreter()
                            .staysWithInput()) {
                continue;
            }
            String path = workflow.path(file);
            Optional<Version> used = versions.apply(file);
            if (used.isPresent()
                    && index.has(path)
                    && differs(folder.resolve(path), used.get(), digests::identifyWhole)) {
                remarks.add(
                        Remark.Kind.STALE_FILE,
                        path,
                        path + " in the folder is stale or edited, and was not used: it differs from what task "
                                + workflow.task(workflow.producer(file)).id()
                                + " made. Delete it, or name it as a target to get the task's own");
            }
        }
    }

    /** The inputs that the user has edited while a detached run went on with their earlier versions. */
    void findEditedInputs(RunScan scan) {
        Workflow workflow = problem.workflow();
        scan.past.inputs().forEach((file, version) -> {
            String path = workflow.path(file);
            if (!workflow.isUri(file)
                    && !workflow.isSourceLayer(file)
                    && workflow.input(file).atHome()
                    && differs(workflow.folder().resolve(path), version, scan.digests::identify)) {
                remarks.add(
                        Remark.Kind.INPUT_DIFFERS,
                        path,
                        path
                                + " has changed since the run began, and the results are from what it held then; run again to bring them up to date");
            }
        });
    }

    private interface Identifier {
        Version identify(Path file) throws IOException;
    }

    private static boolean differs(Path file, Version version, Identifier digests) {
        try {
            return file.toFile().exists()
                    && ((Files.isRegularFile(file) && Files.size(file) != version.bytes())
                            || !digests.identify(file).digest().equals(version.digest()));
        } catch (IOException e) {
            return true;
        }
    }
}
