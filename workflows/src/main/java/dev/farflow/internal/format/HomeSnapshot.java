package dev.farflow.internal.format;

import com.google.common.collect.Maps;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What a workflow's readings are expected to ask of the user's machine, so that a coordinator at a site can expand it with that
 * machine cut off. A reading that asks for more fails.
 *
 * @param localData by site, the {@code data} of those on the user's machine
 * @param environment only the variables that the workflow's tasks may inherit, and {@code HOME}
 */
public record HomeSnapshot(
        TreeSnapshot folder,
        Map<String, TreeSnapshot> localData,
        Map<String, List<String>> uriListings,
        Map<String, InputFile> uriFiles,
        Map<String, String> environment) {

    private static final String ADVICE =
            "once farflow attach has ended this run, give the same command again, or use --detach alone";

    /**
     * A snapshot, and the files that tasks which are still to come may read.
     *
     * @param inputs by path
     * @param outputs those of the known tasks
     */
    public record Taken(HomeSnapshot snapshot, Map<String, InputFile> inputs, Set<String> outputs) {}

    /** The error for a file that is needed only once the user's machine is out of reach. */
    public static BadInputException notSent(String what) {
        return new BadInputException(
                what + " was not sent from your machine to the coordinator's site, since no task was known to need it; "
                        + ADVICE);
    }

    /** The same options, with all that they find out of these sites' data and of URIs going into this snapshot. */
    ReadOptions recording(ReadOptions options, Set<String> localSites) {
        Map<String, FileTree> data = new HashMap<>(options.siteData());
        data.replaceAll((site, tree) -> localSites.contains(site)
                ? localData.computeIfAbsent(site, unused -> new TreeSnapshot()).recording(tree)
                : tree);
        return options.withSites(data, options.remoteSites()).withUris(new Answers(options.uris(), ""));
    }

    /** The same options, with this in place of the user's machine. */
    public ReadOptions applyTo(ReadOptions options) {
        Map<String, FileTree> data = new HashMap<>(options.siteData());
        data.putAll(localData);
        return options.withSites(data, options.remoteSites())
                .withUris(new Answers(options.uris(), "; if only your machine can read it, then " + ADVICE))
                .withSnapshot(this);
    }

    /** Asks the servers only what the snapshot lacks. */
    private final class Answers implements UriFiles {
        private final UriFiles servers;
        private final String advice;

        Answers(UriFiles servers, String advice) {
            this.servers = servers;
            this.advice = advice;
        }

        @Override
        public List<String> list(String directoryUri) {
            return uriListings.computeIfAbsent(directoryUri, unused -> ask(() -> servers.list(directoryUri)));
        }

        @Override
        public Map<String, InputFile> find(Collection<String> uris) {
            List<String> unknown =
                    uris.stream().filter(uri -> !uriFiles.containsKey(uri)).toList();
            if (!unknown.isEmpty()) {
                uriFiles.putAll(ask(() -> servers.find(unknown)));
            }
            return Maps.filterKeys(uriFiles, Set.copyOf(uris)::contains);
        }

        private <T> T ask(Supplier<T> question) {
            try {
                return question.get();
            } catch (BadInputException e) {
                throw new BadInputException(e.getMessage() + advice);
            }
        }
    }
}
