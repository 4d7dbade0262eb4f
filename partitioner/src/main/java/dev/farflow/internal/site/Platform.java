package dev.farflow.internal.site;

import java.util.List;
import java.util.Optional;

/**
 * Everything that a sites file says.
 *
 * @param home the number of the site where the workflow's folder is
 * @param inputsEverywhere each site has all input files at the start
 * @param resultsComeHome results are delivered to the workflow's folder
 */
public record Platform(List<Site> sites, Network network, int home, boolean inputsEverywhere, boolean resultsComeHome) {
    /** A set of sites is one {@code long}, with a bit for each. */
    public static final int MAX_SITES = Long.SIZE;

    public Site site(int site) {
        return sites.get(site);
    }

    public Optional<Site> findSite(String name) {
        return sites.stream().filter(site -> site.name().equals(name)).findFirst();
    }

    /** All nodes, in order of their numbers. Builds a new list. */
    public List<Node> nodes() {
        return sites.stream().flatMap(site -> site.nodes().stream()).toList();
    }
}
