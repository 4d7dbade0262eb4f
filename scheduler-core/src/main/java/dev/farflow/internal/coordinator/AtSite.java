package dev.farflow.internal.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.reuse.FoundResult;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.provider.KeylessAccess;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Network;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a run differs whose coordinator is on a remote site's login host. The local sites go there with it, and have no
 * slots. Home's files are those that it was sent, and the results stay where they are made.
 *
 * @param site its number
 * @param folder where the login host has the files that were sent, each named by a hash of its path
 * @param sent by path, the version
 * @param leftAtHome the paths of the files that only the user's machine has. Empty unless the workflow can grow
 * @param kept the results that are not at home already
 * @param access by remote site
 */
public record AtSite(
        int site,
        Path folder,
        Map<String, Version> sent,
        Set<String> leftAtHome,
        List<String> kept,
        Map<Integer, KeylessAccess> access) {

    /** The site of this name, if a coordinator there can carry out the problem. */
    static Site check(Problem problem, String name) {
        Platform platform = problem.platform();
        List<String> remote =
                platform.sites().stream().filter(Site::remote).map(Site::name).toList();
        Site site = platform.findSite(name)
                .filter(Site::remote)
                .orElseThrow(() -> new BadInputException(
                        remote.isEmpty()
                                ? "--at needs a remote site, and this run has none; --detach alone leaves the run going on this machine"
                                : "--at takes a remote site, " + String.join(" or ", remote) + ", and not "
                                        + Spelling.quote(name)));
        if (platform.site(platform.home()).remote()) {
            throw new BadInputException("--at cannot be used, since the workflow's folder is at site "
                    + platform.site(platform.home()).name() + " already; use --detach alone");
        }
        for (Site other : platform.sites()) {
            if (other.access() != null && other.access().agents() instanceof Access.InPods) {
                throw new BadInputException(
                        other.location(),
                        "--at cannot be used with site " + other.name()
                                + ", since your Kubernetes credentials stay on this machine; use --detach alone, or leave that site out");
            }
        }
        checkTasks(problem);
        return site;
    }

    /** Refuses a task, or a pending rule, that can run only on the user's machine. */
    static void checkTasks(Problem problem) {
        Workflow workflow = problem.workflow();
        long remoteSites = remoteSites(problem.platform());
        List<String> remote = problem.platform().siteNames(remoteSites);
        Stream<Task> known = IntStream.range(0, workflow.taskCount())
                .filter(task -> (problem.allowedSites(task) & remoteSites) == 0)
                .mapToObj(workflow::task);
        Stream<Task> pinned = workflow.pending().stream()
                .flatMap(part -> part.examples().stream())
                .filter(task -> !task.policy().sites().isEmpty()
                        && Collections.disjoint(task.policy().sites(), remote));
        Stream.concat(known, pinned).findFirst().ifPresent(local -> {
            throw new BadInputException(
                    local.location(),
                    "task " + local.id()
                            + " can run only on this machine, which takes no part in a run with --at; name targets that come before it, or use --detach alone");
        });
    }

    static long remoteSites(Platform platform) {
        return SiteSets.filter(
                SiteSets.all(platform.sites().size()),
                site -> platform.site(site).remote());
    }

    public Path copyOf(String path) {
        return folder.resolve(
                Hashing.sha256().hashString(path, UTF_8).toString().substring(0, 32));
    }

    /** The problem as the coordinator there has it. Tasks, files, sites and nodes keep their numbers. */
    public Problem problem(Workflow.Definition workflow, Platform platform, Measurements measurements) {
        return problem(workflow, kept, platform, measurements);
    }

    /** The same, with these files to keep. */
    Problem problem(Workflow.Definition workflow, List<String> results, Platform platform, Measurements measurements) {
        Set<String> remote = Set.copyOf(platform.siteNames(remoteSites(platform)));
        Map<String, InputFile> inputs = Maps.transformValues(workflow.inputs(), input -> {
            Set<String> sites = Set.copyOf(Sets.intersection(input.sites(), remote));
            return new InputFile(input.bytes(), sites.isEmpty(), sites, input.hosts());
        });
        Problem problem = Problem.of(
                new Workflow.Definition(
                                workflow.name(),
                                workflow.folder(),
                                workflow.tasks(),
                                workflow.files(),
                                inputs,
                                results,
                                Set.of(),
                                workflow.toolRules(),
                                workflow.view(),
                                workflow.pending())
                        .build(),
                platform(platform),
                measurements);
        problem.results().checkTheyLast(problem::allowedSites);
        return problem;
    }

    /** What only this machine can publish is published when the results come home. */
    private Platform platform(Platform home) {
        Map<Integer, Integer> guests = home.sites().stream()
                .filter(other -> !other.remote())
                .collect(Collectors.toMap(Site::index, local -> site));
        return new Platform(
                home.sites().stream()
                        .map(other -> other.remote() ? other : other.vacated())
                        .toList(),
                new Network(home.network().standard(), home.network().exceptions(), false, guests),
                home.home(),
                home.inputsEverywhere(),
                false,
                null,
                home.publications().stream()
                        .filter(entry -> entry.writers(home).stream()
                                .anyMatch(writer -> home.site(writer).remote()))
                        .toList(),
                home.file());
    }

    /** From this number on, the outputs of earlier runs that were sent. They count as lying in the workflow's folder. */
    Map<Integer, FoundResult> foundResults(Workflow workflow, int firstFile) {
        Map<Integer, FoundResult> found = new HashMap<>();
        for (int file = firstFile; file < workflow.fileCount(); file++) {
            Version version = sent.get(workflow.path(file));
            if (version != null && workflow.producer(file) != Workflow.NO_TASK) {
                found.put(file, new FoundResult(version.digest(), version.digest()));
            }
        }
        return found;
    }

    /** Whether this local site has the input. One that was not needed, or that a site's store holds, was not sent. */
    boolean has(Platform platform, int localSite, String path) {
        return localSite == platform.home() && sent.containsKey(path);
    }
}
