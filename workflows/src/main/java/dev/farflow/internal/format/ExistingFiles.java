package dev.farflow.internal.format;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Uris;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The files that exist before a run, in the workflow's folder, under each site's {@code data}, and at URIs. */
final class ExistingFiles {
    private final FileTree home;
    private final Map<String, FileTree> sites;
    private final UriInputs uris;
    private final Exclusions exclusions;
    private final Set<String> delivered;
    private final Set<String> deliveredInto = new HashSet<>();
    private final Map<String, Collection<String>> listings = new HashMap<>();

    ExistingFiles(Path folder, ReadOptions options, UriInputs uris, Exclusions exclusions) {
        this.uris = uris;
        this.exclusions = exclusions;
        home = FileTree.local(folder);
        sites = new TreeMap<>(options.siteData());
        delivered = options.delivered();
        for (String path : delivered) {
            String parent = PathText.parent(path);
            while (!parent.isEmpty() && deliveredInto.add(parent)) {
                parent = PathText.parent(parent);
            }
        }
    }

    /**
     * Reports each pattern with each path that it matches. What is excluded or left by runs is not among them.
     *
     * @param written how at least the patterns that are URIs were written, for the line of an error
     */
    void match(PatternSet patterns, Map<String, PathTemplate> written, BiConsumer<String, String> matched) {
        patterns.walk(
                directory -> Uris.isUri(directory) ? uris.list(directory, written) : list(directory),
                (pattern, path) -> {
                    if (!isLeftByRuns(path) && !exclusions.hides(path)) {
                        matched.accept(pattern, path);
                    }
                });
    }

    private Collection<String> list(String directory) {
        return listings.computeIfAbsent(directory, this::listEverywhere);
    }

    private Collection<String> listEverywhere(String directory) {
        if (directory.startsWith(PathText.STATE_FOLDER) || isInDelivered(directory)) {
            return List.of();
        }
        Set<String> names = new LinkedHashSet<>(home.list(directory));
        if (!PathText.leavesFolder(directory)) {
            sites.values().forEach(site -> names.addAll(site.list(directory)));
        }
        names.remove(PathText.STATE_FOLDER);
        return List.copyOf(names);
    }

    private boolean isInDelivered(String directory) {
        for (String path = directory; !path.isEmpty() && !delivered.isEmpty(); path = PathText.parent(path)) {
            if (delivered.contains(path)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the path was delivered, or is a directory that exists only to hold what was. */
    private boolean isLeftByRuns(String path) {
        return delivered.contains(path)
                || (deliveredInto.contains(path) && list(path).stream().allMatch(name -> isLeftByRuns(path + name)));
    }

    /** Where the file lies. A site's copy counts only if it is as large as the one at home. */
    Optional<InputFile> find(String path) {
        exclusions.checkReadable(path);
        OptionalLong atHome = home.size(path);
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
        return bytes.isEmpty()
                ? Optional.empty()
                : Optional.of(new InputFile(bytes.getAsLong(), atHome.isPresent(), Set.copyOf(holders)));
    }

    /** Notes a URI that must exist, to be looked up with all the others. */
    void want(String uri, Function<String, BadInputException> blame) {
        exclusions.checkReadable(uri);
        uris.want(uri, blame);
    }

    /** The paths beside this one, among which a misspelt one may be. */
    List<String> siblings(String path) {
        String parent = PathText.parent(path);
        return list(parent).stream().map(name -> parent + name).sorted().toList();
    }
}
