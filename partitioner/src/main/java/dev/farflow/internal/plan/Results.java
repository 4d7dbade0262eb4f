package dev.farflow.internal.plan;

import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Publication;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntToLongFunction;

/** Which outputs the user wants, and where: in the workflow's folder, at the places under {@code publish}, or left be. */
public final class Results {
    /**
     * One place at which a file is published.
     *
     * @param entry its number among the platform's publications
     * @param writers the sites that may write it there, with the one to fall back on last
     */
    public record Target(int entry, List<Integer> writers) {}

    private final Workflow workflow;
    private final Platform platform;
    private final Confinement confinement;
    private final Set<Integer> files = new LinkedHashSet<>();
    private final BitSet comingHome = new BitSet();
    private final Map<Integer, List<Target>> targets = new HashMap<>();

    /** Throws a {@link BadInputException} if a confined file would have to leave its site. */
    Results(Workflow workflow, Platform platform, Confinement confinement) {
        this.workflow = workflow;
        this.platform = platform;
        this.confinement = confinement;
        Arrays.stream(workflow.results()).forEach(files::add);
        for (int entry = 0; entry < platform.publications().size() && !workflow.isTrace(); entry++) {
            addPublished(entry);
        }
        for (int file : files) {
            if (workflow.producer(file) != Workflow.NO_TASK
                    && (workflow.isTarget(file) || (platform.resultsComeHome() && !targets.containsKey(file)))) {
                checkMayComeHome(file);
                comingHome.set(file);
            }
        }
        workflow.awaitedFiles().forEach(this::addAwaited);
    }

    private void addAwaited(int file) {
        if (!confinement.mayReach(file, platform.home())) {
            Task fetch = workflow.task(workflow.producer(file));
            throw new BadInputException(
                    fetch.location(),
                    "the tasks that follow depend on what is in "
                            + confinement.explain(
                                    workflow.findFile(fetch.inputs().get(0)).orElseThrow())
                            + "; release it in the sites file, so that it can be read here");
        }
        comingHome.set(file);
    }

    private void addPublished(int entry) {
        Publication publication = platform.publications().get(entry);
        Target anywhere = new Target(entry, publication.writers(platform));
        for (int file = 0; file < workflow.fileCount(); file++) {
            if (workflow.producer(file) != Workflow.NO_TASK
                    && !workflow.isSideLayer(file)
                    && !workflow.isAwaited(file)
                    && publication.covers(workflow.path(file))
                    && !isPublishedWhole(file, publication)) {
                files.add(file);
                List<Target> places = targets.computeIfAbsent(file, unused -> new ArrayList<>(1));
                if (places.stream()
                        .noneMatch(other -> isSamePlace(platform.publications().get(other.entry()), publication))) {
                    places.add(confinement.staysWhereMade(file) ? withinItsSite(file, anywhere) : anywhere);
                }
            }
        }
    }

    /** Whether the file was unpacked from a directory that goes to the same place. */
    private boolean isPublishedWhole(int file, Publication publication) {
        Task producer = workflow.task(workflow.producer(file));
        return producer.command().interpreter() == Interpreter.UNPACK
                && publication.covers(producer.inputs().get(0));
    }

    private static boolean isSamePlace(Publication one, Publication other) {
        return one.site().equals(other.site()) && one.place().equals(other.place());
    }

    /** A server counts as a part of a site only if the site names it as its data or storage. */
    private Target withinItsSite(int file, Target target) {
        Publication publication = platform.publications().get(target.entry());
        List<Integer> writers = target.writers().stream()
                .filter(site -> confinement.mayReach(file, site)
                        && (publication.site().isPresent()
                                || platform.site(site).hasServerOf(Address.parse(publication.place()))))
                .toList();
        if (writers.isEmpty()) {
            throw new BadInputException(
                    publication.location(),
                    "publish would take " + confinement.explain(file)
                            + ", out of that site; publish it there, or release it");
        }
        return new Target(target.entry(), writers);
    }

    private void checkMayComeHome(int file) {
        if (!confinement.mayReach(file, platform.home())
                || (confinement.staysWhereMade(file) && platform.resultsUri() != null)) {
            throw new BadInputException(
                    workflow.task(workflow.producer(file)).location(),
                    workflow.isTarget(file)
                            ? "the target " + confinement.explain(file) + ", cannot be brought here"
                            : "the result " + confinement.explain(file)
                                    + ", cannot leave it; in the sites file, release it, publish it at that site, or set results: stay");
        }
    }

    /** For a run. Throws a {@link BadInputException} if a result could be left at a site that would lose it. */
    public void checkTheyLast(IntToLongFunction sitesOfTask) {
        for (Site site :
                platform.sites().stream().filter(site -> !site.keepsFiles()).toList()) {
            for (int file : files) {
                int task = workflow.producer(file);
                if (task != Workflow.NO_TASK
                        && stays(file)
                        && SiteSets.contains(sitesOfTask.applyAsLong(task), site.index())) {
                    throw new BadInputException(
                            site.location(),
                            "the result " + workflow.path(file) + " may stay at site " + site.name()
                                    + ", whose Pods and files end with the run; give the site a storage on one of its volumes, or have the results come home");
                }
            }
        }
    }

    /** The workflow's results, and then the further files that are published. */
    public List<Integer> files() {
        return List.copyOf(files);
    }

    public boolean contains(int file) {
        return files.contains(file);
    }

    /** Whether the file is delivered: a result to the workflow's folder, or an awaited file to the state folder. */
    public boolean comesHome(int file) {
        return comingHome.get(file);
    }

    /** Whether the file is a result that is left in the store where it is made. */
    public boolean stays(int file) {
        return contains(file) && !comesHome(file) && targets(file).isEmpty();
    }

    public boolean anyComesHome() {
        return !comingHome.isEmpty();
    }

    public List<Target> targets(int file) {
        return targets.getOrDefault(file, List.of());
    }

    /** The set of the sites that the file has to reach. A place that several sites can write to asks for none. */
    long sites(int file) {
        long sites = comesHome(file) ? SiteSets.only(platform.home()) : 0;
        for (Target target : targets(file)) {
            sites |= target.writers().size() == 1
                    ? SiteSets.only(target.writers().get(0))
                    : 0;
        }
        return sites;
    }
}
