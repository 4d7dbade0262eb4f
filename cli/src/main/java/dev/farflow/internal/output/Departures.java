package dev.farflow.internal.output;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Joiner;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.Results;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Publication;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.SourceEntry;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The files that would leave each site under a plan. */
final class Departures {
    private static final int MOST_NAMES = 5;

    /** If any site confines files, the user will want to check the list. */
    private static final int MOST_NAMES_IF_CONFINING = 50;

    private final Platform platform;
    private final ListMultimap<Integer, String> pathsBySite = ArrayListMultimap.create();
    private final long[] bytes;
    private final boolean grows;

    /** By site, what it has or makes and does not confine, and which another plan may therefore send. */
    private final ListMultimap<Integer, String> freeBySite = ArrayListMultimap.create();

    Departures(Problem problem, Plan plan) {
        platform = problem.platform();
        grows = !problem.workflow().pending().isEmpty();
        bytes = new long[problem.siteCount()];
        Workflow workflow = problem.workflow();
        for (int file = 0; file < workflow.fileCount(); file++) {
            boolean empty = workflow.isSideLayer(file) && problem.bytes(file) == 0;
            long sending = empty ? 0 : senders(problem, plan, file);
            long free = empty
                    ? 0
                    : holders(problem, plan, file) & ~problem.confinement().closedSites(file);
            for (long left = free; left != 0; left = SiteSets.rest(left)) {
                int site = SiteSets.first(left);
                if (SiteSets.contains(sending, site)) {
                    pathsBySite.putAll(site, contents(workflow, file));
                    bytes[site] += problem.bytes(file);
                } else if (!platform.site(site).confinement().isEmpty()) {
                    freeBySite.putAll(site, contents(workflow, file));
                }
            }
        }
    }

    /** The user's names for what a file holds. */
    private static List<String> contents(Workflow workflow, int file) {
        if (workflow.isAwaited(file)) {
            Task builtin = workflow.task(workflow.producer(file));
            return List.of((builtin.command().interpreter() == Interpreter.LIST ? "the names in " : "")
                    + builtin.inputs().get(0));
        } else if (workflow.isSourceLayer(file)) {
            return requireNonNull(workflow.view().orElseThrow().sourceLayers().get(workflow.path(file))).stream()
                    .filter(SourceEntry::hasContent)
                    .map(SourceEntry::path)
                    .toList();
        }
        return List.of(
                workflow.isSideLayer(file)
                        ? "the side files of "
                                + workflow.task(workflow.producer(file)).id()
                        : workflow.path(file));
    }

    private static long holders(Problem problem, Plan plan, int file) {
        int producer = problem.workflow().producer(file);
        return producer == Workflow.NO_TASK ? problem.holders(file) : plan.sitesOf(producer);
    }

    /** Any site that has the file and may let it go could be the one to send it. */
    private static long senders(Problem problem, Plan plan, int file) {
        Workflow workflow = problem.workflow();
        long holders = holders(problem, plan, file);
        long wanted = problem.destinations(file);
        for (int reader : workflow.readers(file)) {
            wanted |= plan.sitesOf(reader);
        }
        long sending = (wanted & ~holders) == 0 ? 0 : holders;
        for (Results.Target target : problem.results().targets(file)) {
            Publication publication = problem.platform().publications().get(target.entry());
            if (publication.site().isEmpty()) {
                sending |= SiteSets.filter(
                        holders,
                        site -> !problem.platform().site(site).hasServerOf(Address.parse(publication.place())));
            }
        }
        return sending;
    }

    /** A line for each site that has files of its own. */
    List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (Site site : platform.sites()) {
            List<String> paths = pathsBySite.get(site.index());
            boolean confining = !site.confinement().isEmpty();
            if (!paths.isEmpty() && (confining || site.data() != null)) {
                lines.add("Would leave " + site.name() + ": " + Words.count(paths.size(), "file") + ", "
                        + Units.formatBytes(bytes[site.index()]) + ": "
                        + Words.abridged(
                                paths, platform.confinesFiles() ? MOST_NAMES_IF_CONFINING : MOST_NAMES, path -> path));
            } else if (confining || site.data() != null) {
                lines.add("Would leave " + site.name() + ": no file.");
            }
            if (freeBySite.containsKey(site.index())) {
                lines.add("May leave " + site.name() + " too, if tasks move: "
                        + Words.abridged(freeBySite.get(site.index()), MOST_NAMES_IF_CONFINING, path -> path));
            }
            if (grows && (confining || site.data() != null)) {
                lines.add("May leave " + site.name()
                        + " too, with the tasks that are yet to be expanded: whatever is not confined"
                        + (site.confinement().releasePatterns().isEmpty()
                                ? "."
                                : ", and so all that matches "
                                        + Joiner.on(", ")
                                                .join(site.confinement().releasePatterns()) + "."));
            }
        }
        return lines;
    }

    void writeJson(JsonGenerator json) throws IOException {
        json.writeObjectFieldStart("leaving");
        for (Site site : platform.sites()) {
            json.writeArrayFieldStart(site.name());
            for (String path : pathsBySite.get(site.index())) {
                json.writeString(path);
            }
            json.writeEndArray();
        }
        json.writeEndObject();
    }
}
