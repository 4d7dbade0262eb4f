package dev.farflow.internal.site;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.document.Document;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Sequence;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Uris;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a sites file, in YAML or JSON. It contacts no site. */
public final class SitesFile {
    private static final String OWN_HOME = "home";
    private static final List<String> KEYS =
            List.of("sites", "network", "home", "inputs", "results", "publish", "lease", "sshConfig");
    private static final List<String> NETWORK_KEYS = List.of("bandwidth", "latency", "emulate", "links");
    private static final List<String> LINK_KEYS = List.of("between", "bandwidth", "latency");

    private SitesFile() {}

    /**
     * Reads the file.
     *
     * @throws BadInputException if it is invalid; the message gives the line and says how to fix it
     */
    public static Platform read(Path file) {
        Path absolute = file.toAbsolutePath();
        return read(Document.read(file).mapping(), requireNonNull(absolute.getParent()), absolute);
    }

    /** Reads a sites file that is already parsed. Relative paths start at {@code folder}. */
    public static Platform read(Mapping root, Path folder) {
        return read(root, folder, null);
    }

    private static Platform read(Mapping root, Path folder, @Nullable Path file) {
        List<Site> sites = sites(root.allowOnly(KEYS), folder);
        int home = home(root, sites);
        if (home == sites.size()) {
            sites.add(ownHome(root, sites));
        }
        String results = root.find("results").map(SitesFile::results).orElse("home");
        return new Platform(
                List.copyOf(sites),
                root.find("network")
                        .map(network -> network(network.mapping(), sites))
                        .orElse(Network.DEFAULT),
                home,
                choice(root, "inputs", "everywhere").equals("everywhere"),
                !results.equals("stay"),
                Uris.isUri(results) ? results : null,
                root.find("publish")
                        .map(new PublicationReader(sites, home, folder)::read)
                        .orElse(List.of()),
                file);
    }

    private static String results(Value results) {
        String text = results.text();
        if (Uris.isWeb(text)) {
            throw results.error("a web server can only be read; send results to an sftp, s3, gfarm, hdfs or file URI");
        } else if (!Uris.isUri(text) && !List.of("home", "stay").contains(text)) {
            throw results.mismatch("home, stay or a URI");
        }
        return text;
    }

    private static List<Site> sites(Mapping root, Path folder) {
        Value listed = root.require("sites", "{laptop: {slots: 4}}");
        if (listed instanceof Sequence) {
            throw listed.error("sites must be a mapping with a key for each site, not a list");
        }
        List<Value> entries = listed.mapping().entries();
        if (entries.isEmpty() || entries.size() > Platform.MAX_SITES) {
            throw listed.error("there must be 1 to " + Platform.MAX_SITES + " sites, not " + entries.size());
        }
        SiteReader reader = new SiteReader(root, folder);
        List<Site> sites = new ArrayList<>();
        for (Value entry : entries) {
            if (entry.key().equals(OWN_HOME)) {
                throw entry.error("the name home is reserved for the place where farflow runs; choose another");
            }
            sites.add(reader.read(entry, sites.size()));
        }
        if (sites.stream().allMatch(site -> site.slots() == 0)) {
            throw listed.error("no site has a slot, so no task could run");
        }
        return sites;
    }

    /** The number of the home site, or {@code sites.size()} if home is not one of the listed sites. */
    private static int home(Mapping root, List<Site> sites) {
        Optional<Value> named = root.find("home");
        if (named.isPresent()) {
            return named.get().text().equals(OWN_HOME) ? sites.size() : siteNamed(named.get(), sites);
        }
        return sites.stream()
                .filter(site -> !site.remote())
                .findFirst()
                .map(Site::index)
                .orElse(sites.size());
    }

    private static Site ownHome(Mapping root, List<Site> sites) {
        if (sites.size() == Platform.MAX_SITES) {
            throw root.error("with a home of its own, there are more than " + Platform.MAX_SITES + " sites");
        }
        int firstNode = sites.stream().mapToInt(site -> site.allNodes().size()).sum();
        Node node = new Node(firstNode, sites.size(), OWN_HOME + "-1", 0, 0, Map.of());
        return new Site(sites.size(), OWN_HOME, List.of(node), 1, root.location());
    }

    private static int siteNamed(Value name, List<Site> sites) {
        List<String> names = sites.stream().map(Site::name).toList();
        if (!names.contains(name.text())) {
            throw name.error("there is no site " + Spelling.quote(name.text()) + Spelling.suggest(name.text(), names));
        }
        return names.indexOf(name.text());
    }

    /** Reads a setting that is either {@code home}, the default, or the given alternative. */
    private static String choice(Mapping root, String key, String alternative) {
        Optional<Value> value = root.find(key);
        if (value.isPresent()
                && !List.of("home", alternative).contains(value.get().text())) {
            throw value.get().mismatch("home or " + alternative);
        }
        return value.map(Value::text).orElse("home");
    }

    private static Network network(Mapping network, List<Site> sites) {
        Link standard = link(network.allowOnly(NETWORK_KEYS), Link.DEFAULT);
        Map<Network.Pair, Link> exceptions = new HashMap<>();
        for (Value item : network.find("links").map(Value::items).orElse(List.of())) {
            Mapping entry = item.mapping().allowOnly(LINK_KEYS);
            Value between = entry.require("between", "[a, b]");
            List<Integer> ends =
                    between.items().stream().map(end -> siteNamed(end, sites)).toList();
            if (ends.size() != 2 || ends.get(0).equals(ends.get(1))) {
                throw between.error("between must name two different sites, as in between: [a, b]");
            }
            Link link = link(entry, standard);
            exceptions.put(new Network.Pair(ends.get(0), ends.get(1)), link);
            if (exceptions.put(new Network.Pair(ends.get(1), ends.get(0)), link) != null) {
                throw between.error("this link is listed twice; one entry covers both directions");
            }
        }
        return new Network(
                standard,
                Map.copyOf(exceptions),
                network.find("emulate").map(Value::flag).orElse(false));
    }

    private static Link link(Mapping figures, Link defaults) {
        return new Link(
                figures.find("bandwidth")
                        .map(value -> value.as(Units::parseBandwidth))
                        .orElse(defaults.bytesPerSecond()),
                figures.find("latency")
                        .map(value -> value.as(Units::parseSecondsWithUnit))
                        .orElse(defaults.latencySeconds()));
    }
}
