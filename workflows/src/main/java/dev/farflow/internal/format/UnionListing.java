package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.listing.FolderSpellings;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.listing.ListedJob;
import dev.farflow.internal.listing.Lister;
import dev.farflow.internal.union.UnionFolder;
import dev.farflow.internal.union.UnionPaths;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.SiteOnlyFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has a tool list its jobs as if the sites' files lay in the workflow's folder. The tool runs in a {@link UnionFolder},
 * which also has the {@link FinishedOutputs}, and runs again whenever it has opened a placeholder or seen a site's copy of a file that one of its jobs makes.
 */
final class UnionListing {
    /** The jobs, and the sites' files that the tool saw when it listed them. */
    record Result(JobList jobs, SiteOnlyFiles siteFiles) {}

    private static final int MOST_LISTINGS = 100;

    private final Lister lister;
    private final ListRequest request;
    private final SiteOnlyFiles all;
    private final UnionPaths paths;
    private final UnionFolder union;
    private final FetchedFiles fetched;
    private final FinishedOutputs finished;

    /** The outputs whose copies at the sites the tool is not shown. */
    private final Set<String> hidden = new HashSet<>();

    /** The outputs whose copies are shown after all, since without them the tool fails or no longer makes them. */
    private final Set<String> kept = new HashSet<>();

    /** The outputs that the tool would have taken as made already, because a site has them. */
    private final Set<String> passedOver = new TreeSet<>();

    private final List<String> warnings = new ArrayList<>();
    private @Nullable BadInputException failure;
    private int listings;

    private UnionListing(
            Lister lister,
            ListRequest request,
            UnionPaths paths,
            UnionFolder union,
            FetchedFiles fetched,
            SiteOnlyFiles all,
            FinishedOutputs finished) {
        this.finished = finished;
        this.lister = lister;
        this.request = request;
        this.paths = paths;
        this.union = union;
        this.fetched = fetched;
        this.all = all;
    }

    /**
     * Lists the jobs. If neither the sites nor finished jobs add a file, the tool just runs in the workflow's folder.
     *
     * @param excluded paths relative to the folder, without closing slashes
     */
    static Result list(
            Lister lister,
            ListRequest request,
            Map<String, FileTree> sites,
            Set<String> excluded,
            FinishedOutputs finished) {
        SiteOnlyFiles all = SiteScan.of(request.folder(), sites, excluded);
        if (all.entries().isEmpty() && finished.paths().isEmpty()) {
            return new Result(new FolderSpellings(request.folder()).applyTo(lister.list(request)), all);
        }
        try (UnionPaths paths = UnionPaths.create(request.folder())) {
            FetchedFiles fetched = new FetchedFiles(sites, all, paths.newDirectory("copies"), request.location());
            fetched.addAll(finished.copies());
            UnionFolder union = new UnionFolder(paths, request.name(), excluded, fetched.copies());
            return new UnionListing(lister, request, paths, union, fetched, all, finished).listWithoutOldOutputs();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "cannot show the sites' files to " + lister.format() + " in a temporary folder: " + e, e);
        }
    }

    private Result listWithoutOldOutputs() throws IOException {
        while (true) {
            SiteOnlyFiles shown = all.without(hidden);
            Optional<JobList> listed = listFetching(shown);
            if (listed.isEmpty() && hidden.isEmpty()) {
                warnings.forEach(request.warnings());
                throw requireNonNull(failure);
            }
            Set<String> made = listed.map(this::outputsAtSites).orElse(Set.of());
            kept.addAll(Sets.difference(hidden, made));
            Set<String> next = Set.copyOf(Sets.difference(made, kept));
            if (listed.isPresent() && next.equals(hidden)) {
                union.keepWrites();
                warnings.forEach(request.warnings());
                warnOfCopiesPassedOver();
                return new Result(listed.get(), shown);
            }
            hidden.clear();
            hidden.addAll(next);
        }
    }

    /** Lists until the tool opens no placeholder. Empty if the tool then fails, for the reason in {@link #failure}. */
    private Optional<JobList> listFetching(SiteOnlyFiles shown) throws IOException {
        build(shown);
        while (true) {
            listings++;
            UnionFolder.Run<Optional<JobList>> run = union.run(() -> listOnce(shown));
            if (run.opened().isEmpty()) {
                return run.result();
            }
            String first = run.opened().get(0);
            if (listings >= MOST_LISTINGS) {
                throw new BadInputException(
                        request.location(),
                        "after " + MOST_LISTINGS + " listings it still reads further files of the sites, now " + first
                                + "; copy such files to the workflow's folder, or read them in jobs");
            }
            List<String> unfetched =
                    run.opened().stream().filter(finished::holds).toList();
            if (!unfetched.isEmpty()) {
                finished.fetch(unfetched);
                build(shown);
                continue;
            }
            for (String path : run.opened()) {
                try {
                    if (shown.entries().containsKey(path)) {
                        fetched.fetch(path);
                    }
                } catch (BadInputException e) {
                    // After the first placeholder the tool was misled, and it may not really need the others.
                    if (path.equals(first)) {
                        throw e;
                    }
                }
            }
            union.fill(run.opened());
        }
    }

    private void build(SiteOnlyFiles shown) throws IOException {
        union.build(finished.addedTo(shown, request.folder()));
        paths.noteFinished(finished.paths());
    }

    private Optional<JobList> listOnce(SiteOnlyFiles shown) {
        warnings.clear();
        // Make takes a target that the user supplied for a source. A site's copy counts as an earlier result instead.
        Set<String> results = Sets.union(
                request.delivered(),
                Sets.filter(shown.entries().keySet(), path -> !kept.contains(PathText.withoutSlash(path))));
        try {
            JobList listed = lister.list(paths.toUnion(request, shown, results, warnings::add));
            return Optional.of(new FolderSpellings(request.folder()).applyTo(paths.toReal(listed, request.location())));
        } catch (BadInputException e) {
            failure = new BadInputException(paths.toReal(String.valueOf(e.getMessage())));
            return Optional.empty();
        }
    }

    /** The outputs, without closing slashes, of which the sites have a copy or a part. */
    private Set<String> outputsAtSites(JobList listed) {
        Set<String> satisfied = Set.copyOf(listed.satisfied());
        Set<String> made = new HashSet<>();
        for (ListedJob job : listed.jobs()) {
            Set<String> atSites = job.outputs().stream()
                    .map(PathText::withoutSlash)
                    .filter(all::hasAtOrBelow)
                    .collect(Collectors.toSet());
            if (!satisfied.contains(job.id())) {
                made.addAll(atSites);
            } else if (!job.outputs().stream().allMatch(this::isUsersOwn)) {
                made.addAll(atSites);
                passedOver.addAll(atSites);
            }
        }
        return made;
    }

    private boolean isUsersOwn(String output) {
        return !request.delivered().contains(output)
                && Files.exists(request.folder().resolve(output));
    }

    private void warnOfCopiesPassedOver() {
        passedOver.retainAll(hidden);
        if (!passedOver.isEmpty()) {
            request.warnings()
                    .accept(request.location() + ": a job makes "
                            + Spelling.quote(passedOver.iterator().next())
                            + (passedOver.size() > 1 ? " and " + (passedOver.size() - 1) + " more" : "")
                            + ", so what the sites' data has there is not used; remove the rule to use that");
        }
    }
}
