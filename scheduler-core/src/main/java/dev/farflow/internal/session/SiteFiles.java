package dev.farflow.internal.session;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import dev.farflow.internal.format.FileTree;
import dev.farflow.internal.format.UriFiles;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists the input files at the sites while a workflow is being read. Closing it ends the visits. */
public final class SiteFiles implements AutoCloseable {
    private static final int BATCH = 5000;

    private final Platform platform;
    private final StateFolder state;
    private final RemoteSites remoteSites;
    private final UriResolver uris;
    private final boolean visits;
    private Set<Integer> unreached = Set.of();

    public SiteFiles(Platform platform, StateFolder state) {
        this(platform, state, null);
    }

    private SiteFiles(Platform platform, StateFolder state, @Nullable RemoteSites ofRun) {
        this.platform = platform;
        this.state = state;
        visits = ofRun == null;
        remoteSites = ofRun == null ? new RemoteSites(platform, SiteWatcher.NONE) : ofRun;
        uris = new UriResolver(platform, state, ofRun);
    }

    /** Asks a run's own agents, for which a question waits out a broken connection. It needs no {@link #reach}. */
    public static SiteFiles through(RemoteSites ofRun, Platform platform, StateFolder state) {
        return new SiteFiles(platform, state, ofRun);
    }

    public UriFiles uris() {
        return uris;
    }

    /** Visits the remote sites that have data or confine files, and says which of them could not be reached. */
    public Collection<SiteException> reach() throws IOException, InterruptedException {
        Map<Integer, SiteException> failures = remoteSites.visit(
                state, platform.sites().stream().filter(SiteFiles::isVisited).toList(), false);
        unreached = failures.keySet();
        return failures.values();
    }

    /** The {@code data} folder of each site that was reached, by the site's name. It keeps to their rules. */
    public Map<String, FileTree> data(List<Site> sites) {
        Map<String, FileTree> trees = new LinkedHashMap<>();
        for (Site site : sites) {
            if (site.data() != null && !unreached.contains(site.index())) {
                trees.put(site.name(), DataTree.check(new SiteStores(platform, state, remoteSites), site));
            }
        }
        return trees;
    }

    /** The site's {@code data} as a URI or an absolute path, if it has one and was reached. */
    public Optional<String> dataOf(Site site) {
        return site.data() == null || unreached.contains(site.index())
                ? Optional.empty()
                : Optional.of(remoteSites.data(site));
    }

    /**
     * What the site's files really are, with links followed, also those below a path that ends in a slash. It passes over
     * URIs, and a site that was not reached.
     */
    public Multimap<String, String> realPaths(Site site, Collection<String> places)
            throws IOException, InterruptedException {
        Multimap<String, String> real = ArrayListMultimap.create();
        if (!site.remote() || (isVisited(site) && !unreached.contains(site.index()))) {
            for (List<String> batch :
                    Iterables.partition(Iterables.filter(places, place -> place.startsWith("/")), BATCH)) {
                remoteSites
                        .queryFiles(site, Rpc.FileQuery.Kind.REAL, batch)
                        .forEach(found -> real.put(found.getAddress(), found.getReal()));
            }
        }
        return real;
    }

    private static boolean isVisited(Site site) {
        return site.remote() && (site.data() != null || !site.confinement().isEmpty());
    }

    @Override
    public void close() throws IOException {
        try (uris) {
            if (visits) {
                remoteSites.close();
            }
        }
    }
}
