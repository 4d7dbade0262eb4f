package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.SiteOnlyFiles;
import dev.farflow.internal.workflow.Uris;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The files that exist before a run, in the workflow's folder, under each site's {@code data}, and at URIs. */
final class ExistingFiles {
    /** Later readings of a run share this, so that files which come or go meanwhile do not change the tasks that are known. */
    static final class Seen {
        private final Map<String, Collection<String>> listings = new HashMap<>();
        private final Map<String, InputFile> files = new HashMap<>();
    }

    private final Home home;
    private final Map<String, FileTree> sites;
    private final UriInputs uris;
    private final Exclusions exclusions;
    private final EarlierOutputs earlier;

    /** An open run cannot tell from its rules which files are stale outputs, since further rules are to come. */
    private final Set<String> oldResults;

    private Optional<StaleOutputs> stale = Optional.empty();

    ExistingFiles(Path folder, ReadOptions options, UriInputs uris, Exclusions exclusions) {
        this(new Home(folder, options), options, uris, exclusions);
    }

    ExistingFiles(Home home, ReadOptions options, UriInputs uris, Exclusions exclusions) {
        this.home = home;
        this.uris = uris;
        this.exclusions = exclusions;
        earlier = options.earlier().map(run -> run.outputs).orElseGet(EarlierOutputs::new);
        oldResults = options.earlier().isPresent() ? options.delivered() : Set.of();
        sites = new TreeMap<>(options.siteData());
    }

    /** Empty unless the workflow is an addition to an open run. */
    EarlierOutputs earlier() {
        return earlier;
    }

    /** Makes later matches skip the files that these rules write, or wrote in earlier runs. */
    StaleOutputs hideOutputsOf(List<Rule> rules, List<UnlinkedTask> unlinkedTasks) {
        StaleOutputs found = new StaleOutputs(rules, unlinkedTasks, this::list, earlier::covers);
        stale = Optional.of(found);
        return found;
    }

    /** Warns about the stale outputs that patterns have skipped. */
    void reportLeftOut(DeclaredOutputs outputs, Consumer<String> warnings) {
        stale.ifPresent(found -> found.report(outputs, warnings));
    }

    /** A clause for the error that a pattern matches nothing, where there is a likely cause. */
    String explainEmpty(String pattern, PathTemplate written) {
        return stale.map(found -> found.explainEmpty(pattern)).orElse("")
                + (oldResults.isEmpty() ? "" : "; in an open run, patterns skip the results of earlier runs")
                + PathAdvice.about(written.toString());
    }

    /**
     * Reports each pair of a pattern and an existing path that matches it, except for excluded paths and stale outputs.
     *
     * @param written the template of each pattern that is a URI, which gives an error its line
     */
    void match(PatternSet patterns, Map<String, PathTemplate> written, BiConsumer<String, String> matched) {
        patterns.walk(
                directory -> Uris.isUri(directory) ? uris.list(directory, written) : list(directory),
                (pattern, path) -> {
                    if (!exclusions.hides(path)
                            && !isOldResult(path)
                            && !(stale.isPresent() && stale.get().hides(path))) {
                        checkName(path);
                        matched.accept(pattern, path);
                    }
                });
    }

    private boolean isOldResult(String path) {
        return !oldResults.isEmpty()
                && !earlier.covers(path)
                && PathText.placesAround(path).stream().anyMatch(oldResults::contains);
    }

    /** Refuses a name that is not valid UTF-8. Java decodes it with U+FFFD, and then cannot open the file. */
    private void checkName(String path) {
        if (path.indexOf('\ufffd') >= 0 && !Uris.isUri(path) && find(path).isEmpty()) {
            throw new BadInputException("a pattern matches " + path + ", whose name is not valid UTF-8; rename it");
        }
    }

    private Collection<String> list(String directory) {
        return home.seen().listings.computeIfAbsent(directory, this::listEverywhere);
    }

    private Collection<String> listEverywhere(String directory) {
        if (directory.startsWith(PathText.STATE_FOLDER)) {
            return List.of();
        } else if (earlier.covers(directory)) {
            earlier.requireDelivered(directory);
            return home.files().list(directory);
        }
        Set<String> names = new LinkedHashSet<>(home.files().list(directory));
        names.addAll(earlier.namesIn(directory));
        if (!PathText.leavesFolder(directory)) {
            sites.values().forEach(site -> names.addAll(site.list(directory)));
        }
        names.remove(PathText.STATE_FOLDER);
        names.remove("__pycache__/");
        return List.copyOf(names);
    }

    /** Finds the file's size and locations. A site's copy counts only if its size equals that of the one at home. */
    Optional<InputFile> find(String path) {
        exclusions.checkReadable(path);
        return Optional.ofNullable(home.seen()
                .files
                .computeIfAbsent(path, unused -> findEverywhere(path).orElse(null)));
    }

    private Optional<InputFile> findEverywhere(String path) {
        if (earlier.covers(path)) {
            return earlier.find(path, home.files());
        }
        OptionalLong atHome = home.files().size(path);
        OptionalLong bytes = atHome;
        List<String> holders = new ArrayList<>();
        if (!PathText.leavesFolder(path)) {
            for (Map.Entry<String, FileTree> site : sites.entrySet()) {
                OptionalLong copy = site.getValue().size(path);
                if (copy.isPresent() && (bytes.isEmpty() || bytes.equals(copy))) {
                    bytes = copy;
                    holders.add(site.getKey());
                } else if (copy.isPresent() && atHome.isEmpty()) {
                    throw new BadInputException(
                            "the copies of " + path + " at " + holders.get(0) + " and " + site.getKey()
                                    + " differ in size; remove one, or put the right one in the workflow's folder");
                }
            }
        }
        Set<String> hosts = holders.stream()
                .flatMap(site ->
                        requireNonNull(sites.get(site)).hosts(path).stream().map(host -> site + "/" + host))
                .collect(Collectors.toUnmodifiableSet());
        return bytes.isEmpty()
                ? Optional.empty()
                : Optional.of(new InputFile(bytes.getAsLong(), atHome.isPresent(), Set.copyOf(holders), hosts));
    }

    /** By path, the files that the path or pattern could give. A fault is left for the task that meets it to report. */
    Map<String, InputFile> candidates(String pattern) {
        Map<String, InputFile> found = new HashMap<>();
        try {
            Consumer<String> add = path -> find(path).ifPresent(file -> found.put(path, file));
            if (!PathText.isPattern(pattern)) {
                add.accept(pattern);
            } else {
                match(new PatternSet(List.of(pattern)), Map.of(), (same, path) -> add.accept(path));
            }
            return found;
        } catch (BadInputException e) {
            return Map.of();
        }
    }

    /** Has a small file parsed. One that lies only under a site's data is copied here for that. */
    <T> T read(String path, PathTemplate written, Function<Path, T> parser) {
        earlier.requireDelivered(path);
        InputFile file = find(path)
                .orElseThrow(() -> written.error("rows names " + path + ", but " + SourceFiles.MISSING
                        + Spelling.suggestNearest(path, siblings(path))));
        if (file.atHome()) {
            return parser.apply(home.locate(path));
        }
        try {
            Path scratch = Files.createTempDirectory("farflow-sheet");
            try {
                requireNonNull(sites.get(SiteOnlyFiles.siteOf(file))).copy(path, scratch.resolve("copy"));
                return parser.apply(scratch.resolve("copy"));
            } finally {
                Trees.tidyAway(scratch);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Registers a URI that must exist. All such URIs are looked up together later. */
    void want(String uri, Function<String, BadInputException> blame) {
        exclusions.checkReadable(uri);
        uris.want(uri, blame);
    }

    /** The paths in the same directory, for "did you mean" suggestions. */
    List<String> siblings(String path) {
        String parent = PathText.parent(path);
        return list(parent).stream().map(name -> parent + name).sorted().toList();
    }
}
