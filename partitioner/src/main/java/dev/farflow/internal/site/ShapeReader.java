package dev.farflow.internal.site;

import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Scalar;
import dev.farflow.internal.document.Sequence;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.format.Resources;
import dev.farflow.internal.unit.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads the sites' nodes, with their sizes and their batch jobs, and numbers them. */
final class ShapeReader {
    private static final int MAX_NODES = 10_000;
    private static final int MAX_SHAPES = 64;
    private static final int MAX_SLOTS = 100_000;

    /** Names become folders and arguments, so they hold no slash and do not start like an option. */
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_.-]{0,62}");

    private final Map<String, String> siteOfNode = new HashMap<>();

    /** The shapes under {@code slurm}, {@code launch} or {@code kubernetes}: one mapping, or a list of them. */
    static List<Mapping> entries(Value launcher) {
        if (!(launcher instanceof Sequence)) {
            return List.of(launcher.mappingOrEmpty());
        } else if (launcher.items().isEmpty() || launcher.items().size() > MAX_SHAPES) {
            throw launcher.error(launcher.key() + " must list 1 to " + MAX_SHAPES + " shapes");
        }
        return launcher.items().stream().map(Value::mapping).toList();
    }

    List<Shape> read(Mapping site, int siteNumber, boolean remote) {
        Value launcher = AccessReader.launcher(site).orElse(null);
        if (launcher == null || (launcher.key().equals("launch") && launcher instanceof Scalar)) {
            JobTemplate job = launcher == null || launcher.text().equals("manual")
                    ? null
                    : new JobTemplate.Commands(launcher.text(), null, null, true);
            return List.of(new Shape(
                    nodes(site, site, siteNumber, ownNames(site), remote),
                    !remote || site.find("slots").isPresent(),
                    null,
                    null,
                    job));
        }
        site.find("nodes").ifPresent(nodes -> {
            throw nodes.error((launcher.key().equals("slurm") ? "Slurm" : "The batch system")
                    + " chooses this site's nodes; give their number as " + launcher.key() + ": {nodes: 4}");
        });
        List<Shape> shapes = new ArrayList<>();
        long before = 0;
        for (Mapping shape : entries(launcher)) {
            JobTemplate job = JobTemplates.read(launcher.key(), shape);
            long count = shape.find("nodes")
                    .map(value -> value.wholeNumber(1, MAX_NODES))
                    .orElse(1L);
            if (before + count > MAX_NODES) {
                throw shape.error("a site may have at most " + MAX_NODES + " nodes in all");
            }
            shapes.add(new Shape(
                    nodes(site, shape, siteNumber, numbered(site, before, count), true),
                    find("slots", shape, site).isPresent(),
                    time(shape, job),
                    null,
                    job));
            before += count;
        }
        return List.copyOf(shapes);
    }

    /** Gives a site's login node its number. */
    void add(Mapping site, Node login) {
        claim(site, login.name(), true);
    }

    private static @Nullable Duration time(Mapping shape, JobTemplate job) {
        Optional<Duration> own = shape.find("time")
                .map(time -> SlurmTime.parse(time.text()).orElseGet(() -> AccessReader.duration(time)));
        if (!(job instanceof JobTemplate.Slurm slurm)) {
            return own.orElse(null);
        }
        // The arguments come last on sbatch's command line, and Slurm counts in whole minutes.
        return slurm.option("--time", "-t")
                .flatMap(SlurmTime::parse)
                .or(() -> own)
                .map(time ->
                        Duration.ofMinutes(time.plusMinutes(1).minusMillis(1).toMinutes()))
                .orElse(null);
    }

    /** What a shape leaves out, it takes from its site. */
    private static Optional<Value> find(String key, Mapping shape, Mapping site) {
        return shape.find(key).or(() -> site.find(key));
    }

    private List<Node> nodes(Mapping site, Mapping shape, int siteNumber, List<String> names, boolean remote) {
        int slots = find("slots", shape, site)
                .map(value -> (int) value.wholeNumber(0, MAX_SLOTS))
                .orElseGet(() -> remote ? 1 : ThisMachine.cores());
        long memory = find("memory", shape, site)
                .map(value -> value.as(Units::parseMemory))
                .orElseGet(() -> remote ? Long.MAX_VALUE : ThisMachine.memoryBytes());
        Map<String, Long> resources =
                find("resources", shape, site).map(Resources::read).orElse(Map.of());
        long store =
                site.find("store").map(value -> value.as(Units::parseBytes)).orElse(Node.NO_CAP);
        List<Node> nodes = new ArrayList<>();
        for (String name : names) {
            nodes.add(new Node(siteOfNode.size(), siteNumber, name, slots, memory, resources, remote, store));
            claim(site, name, remote);
        }
        return List.copyOf(nodes);
    }

    /** Remote sites may each have a node01. Local nodes need unique names, since their folders are named after them. */
    private void claim(Mapping site, String name, boolean remote) {
        String other = siteOfNode.putIfAbsent(remote ? site.key() + "/" + name : name, site.key());
        if (other != null) {
            throw site.error("the node name " + name + " is already taken in " + other + "; choose another");
        }
    }

    private static List<String> ownNames(Mapping site) {
        Optional<Value> own = site.find("nodes");
        if (own.isPresent() && AccessReader.holdsNames(own.get())) {
            return listedNames(own.get());
        }
        long count = own.map(value -> value.wholeNumber(1, MAX_NODES)).orElse(1L);
        if (own.isPresent()
                && count > 1
                && site.find("ssh").isPresent()
                && site.find("launch").isEmpty()) {
            throw own.get().error("the nodes behind an ssh host need names, as in nodes: [t01, t02]");
        }
        return numbered(site, 0, count);
    }

    private static List<String> numbered(Mapping site, long before, long count) {
        return LongStream.rangeClosed(before + 1, before + count)
                .mapToObj(number -> site.key() + "-" + number)
                .toList();
    }

    private static List<String> listedNames(Value nodes) {
        List<String> names = new ArrayList<>();
        for (Value item : nodes.items()) {
            List<String> expanded = item.as(text -> Hostlist.expand(text, MAX_NODES));
            if (expanded.isEmpty() || (!(nodes instanceof Sequence) && looksLikeACount(expanded))) {
                throw item.mismatch("a number, a list of names such as [t01, t02], or a range such as \"t[01-04]\"");
            }
            expanded.forEach(name -> names.add(checkName(name, item)));
            if (names.size() > MAX_NODES) {
                break;
            }
        }
        if (names.isEmpty() || names.size() > MAX_NODES) {
            throw nodes.error("nodes must list 1 to " + MAX_NODES + " names");
        }
        return names;
    }

    /** Detects a mistyped count, such as {@code four}, {@code all}, {@code 4 nodes} or {@code 1,000}. */
    private static boolean looksLikeACount(List<String> names) {
        return names.get(0).matches(names.size() == 1 ? "\\D+" : "\\d+");
    }

    static String checkName(String name, Value place) {
        if (!NAME.matcher(name).matches()) {
            throw place.error(Spelling.quote(name) + " cannot name a site or node; use up to 63 letters, digits, and"
                    + " _ . or -, and do not start with . or -");
        }
        return name;
    }
}
