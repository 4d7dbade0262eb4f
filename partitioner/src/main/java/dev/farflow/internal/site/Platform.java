package dev.farflow.internal.site;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.storage.HostNames;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.LargestNode;
import dev.farflow.internal.workflow.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The sites and links of a run, as a sites file describes them.
 *
 * @param home the number of the site where the workflow's folder is
 * @param inputsEverywhere whether every site has all input files at the start
 * @param resultsComeHome whether results are delivered to the workflow's folder
 * @param resultsUri where results are uploaded from that folder; null for nowhere
 * @param file the sites file's absolute path, if the platform was read from one
 */
public record Platform(
        List<Site> sites,
        Network network,
        int home,
        boolean inputsEverywhere,
        boolean resultsComeHome,
        @Nullable String resultsUri,
        List<Publication> publications,
        @Nullable Path file) {
    /** The limit comes from holding a set of sites in one {@code long}. */
    public static final int MAX_SITES = Long.SIZE;

    private static final Pattern LOOPBACK = Pattern.compile("(?i)(.*@)?(localhost|127\\.[\\d.]+|\\[::1])(:\\d+)?");

    /** A platform that neither uploads nor publishes its results. */
    public Platform(List<Site> sites, Network network, int home, boolean inputsEverywhere, boolean resultsComeHome) {
        this(sites, network, home, inputsEverywhere, resultsComeHome, null, List.of(), null);
    }

    /** The platform used without a sites file: one site, {@code local}, with this machine's cores and memory. */
    public static Platform local() {
        return new Platform(List.of(localSite(0, "local", ThisMachine.cores())), Network.DEFAULT, 0, false, true);
    }

    /** Local sites a, b, c and so on, each of one node, with inputs everywhere and results delivered to the first. */
    public static Platform uniform(int sites, int slots) {
        if (sites < 1 || sites > MAX_SITES || slots < 1) {
            throw new BadInputException("there must be 1 to " + MAX_SITES + " sites, each with at least one slot");
        }
        List<Site> all = IntStream.range(0, sites)
                .mapToObj(site -> localSite(site, letters(site), slots))
                .toList();
        return new Platform(all, Network.DEFAULT, 0, true, true);
    }

    private static Site localSite(int index, String name, int slots) {
        Node node = new Node(index, index, name + "-1", slots, ThisMachine.memoryBytes(), Map.of());
        return new Site(index, name, List.of(node), 1, new Location("the default sites", 0));
    }

    /** Names a site as a spreadsheet names its columns: a to z, then aa, ab and so on. */
    private static String letters(int number) {
        return (number < 26 ? "" : letters(number / 26 - 1)) + (char) ('a' + number % 26);
    }

    public Platform withSites(List<Site> others) {
        return new Platform(
                List.copyOf(others), network, home, inputsEverywhere, resultsComeHome, resultsUri, publications, file);
    }

    /** The same platform, which neither uploads nor publishes its results. */
    public Platform withoutUploads() {
        return new Platform(sites, network, home, inputsEverywhere, resultsComeHome, null, List.of(), file);
    }

    public boolean confinesFiles() {
        return sites.stream().anyMatch(site -> !site.confinement().isEmpty());
    }

    public List<Site> sitesWithServerOf(Address address) {
        return sites.stream().filter(site -> site.hasServerOf(address)).toList();
    }

    /** Whether any site may be asked for a URI. Gfarm, HDFS and {@code localhost} are another server at each site. */
    public static boolean meansTheSameEverywhere(Address address) {
        return Set.of("http", "https", "s3", "sftp").contains(address.scheme())
                && !LOOPBACK.matcher(address.authority()).matches();
    }

    /** The names of the sites in a bit set, in which bit {@code i} stands for site {@code i}. */
    public List<String> siteNames(long set) {
        return sites.stream()
                .filter(site -> (set >>> site.index() & 1) != 0)
                .map(Site::name)
                .toList();
    }

    /** Every link, indexed by the sending site and then the receiving one. Builds new arrays. */
    public Link[][] links() {
        Link[][] links = new Link[sites.size()][sites.size()];
        for (int from = 0; from < links.length; from++) {
            for (int to = 0; to < links.length; to++) {
                links[from][to] = network.link(from, to);
            }
        }
        return links;
    }

    public Site site(int site) {
        return sites.get(site);
    }

    public Optional<Site> findSite(String name) {
        return sites.stream().filter(site -> site.name().equals(name)).findFirst();
    }

    /** The node that is named after a host, given as {@code site/host}. A batch node has no such name. */
    public Optional<Node> nodeOn(String siteAndHost) {
        List<String> parts = Splitter.on('/').limit(2).splitToList(siteAndHost);
        Map<String, Node> byName =
                Maps.uniqueIndex(findSite(parts.get(0)).map(Site::nodes).orElse(List.of()), Node::name);
        return HostNames.match(parts.get(1), byName.keySet()).map(byName::get);
    }

    /** All nodes, login nodes too, in order of their numbers. Builds a new list. */
    public List<Node> nodes() {
        return sites.stream().flatMap(site -> site.allNodes().stream()).toList();
    }

    /** A remote site that offers no GPU may well have none, whereas this machine's are used as the tool would use them. */
    public LargestNode largestNode() {
        List<Shape> shapes =
                sites.stream().flatMap(site -> site.shapes().stream()).toList();
        return new LargestNode(
                Math.max(
                        1,
                        shapes.stream()
                                .mapToInt(shape -> shape.size().cores())
                                .max()
                                .orElse(1)),
                shapes.stream()
                        .mapToLong(shape -> shape.size().memoryBytes())
                        .max()
                        .orElse(Long.MAX_VALUE),
                sites.stream().anyMatch(Site::remote)
                        || shapes.stream().anyMatch(shape -> shape.size().gpus() > 0));
    }
}
