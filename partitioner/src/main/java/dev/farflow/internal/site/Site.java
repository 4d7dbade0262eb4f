package dev.farflow.internal.site;

import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Software;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group of nodes with a fast network among them. It has at least one node.
 *
 * @param nodes those of all its shapes, in order
 * @param speed how many times faster than its estimate a task runs here
 * @param setup Bash to run before an agent starts
 * @param scratch where the nodes keep their stores; absolute for a local site
 * @param data the folder or URI with this site's copy of some or all of the input files; absolute for a local site
 * @param storage a file system that its nodes share, in which outputs are kept
 * @param confinement which files may not leave it
 * @param access null for a local site
 */
public record Site(
        int index,
        String name,
        List<Node> nodes,
        List<Shape> shapes,
        double speed,
        @Nullable String setup,
        @Nullable String scratch,
        @Nullable String data,
        @Nullable String storage,
        ConfinementRule confinement,
        SiteSoftware software,
        @Nullable Access access,
        Location location) {
    /** A local site with none of the optional settings. */
    public Site(int index, String name, List<Node> nodes, double speed, Location location) {
        this(
                index,
                name,
                nodes,
                List.of(new Shape(nodes)),
                speed,
                null,
                null,
                null,
                null,
                ConfinementRule.NONE,
                SiteSoftware.DEFAULT,
                null,
                location);
    }

    static List<Node> nodesOf(List<Shape> shapes) {
        return shapes.stream().flatMap(shape -> shape.nodes().stream()).toList();
    }

    public Site withShapes(List<Shape> others) {
        return new Site(
                index,
                name,
                nodesOf(others),
                others,
                speed,
                setup,
                scratch,
                data,
                storage,
                confinement,
                software,
                access,
                location);
    }

    public Site withCapacity(int slots, long memoryBytes) {
        return withShapes(shapes.stream()
                .map(shape -> shape.withCapacity(slots, memoryBytes))
                .toList());
    }

    public Site withConfinement(ConfinementRule rule) {
        return new Site(
                index, name, nodes, shapes, speed, setup, scratch, data, storage, rule, software, access, location);
    }

    /** A local site of the same name and node numbers that has no slot and no file, and so takes no part in a run. */
    public Site vacated() {
        List<Node> idle = allNodes().stream()
                .map(node -> new Node(node.index(), index, node.name(), 0, 0, Map.of()))
                .toList();
        return new Site(index, name, idle, speed, location).withConfinement(confinement);
    }

    public Site withSoftware(SiteSoftware other) {
        return new Site(
                index, name, nodes, shapes, speed, setup, scratch, data, storage, confinement, other, access, location);
    }

    /** Whether its nodes come and go during a run, as from a batch queue. */
    public boolean hasQueuedNodes() {
        return access != null && access.agents().areQueued();
    }

    /** Where the nodes are queued, the gateway is a node with no slots, which keeps and serves files between jobs. */
    public Optional<Node> loginNode() {
        Node last = nodes.get(nodes.size() - 1);
        return hasQueuedNodes()
                ? Optional.of(
                        new Node(last.index() + 1, index, name + "-login", 0, 0, Map.of(), true, last.storeBytes()))
                : Optional.empty();
    }

    /** All that have a store: the nodes, and then the login node if there is one. */
    public List<Node> allNodes() {
        return Stream.concat(nodes.stream(), loginNode().stream()).toList();
    }

    /** The node that stands for the login host where bytes are counted by node. */
    public Node nodeAtLogin() {
        return loginNode().orElse(nodes.get(0));
    }

    public Shape shapeOf(Node node) {
        return shapes.stream()
                .filter(shape -> node.index()
                        < shape.nodes().get(0).index() + shape.nodes().size())
                .findFirst()
                .orElseThrow();
    }

    /** What of a task's software the site has to provide. Pods of the task's own image need no container, and a hint needs no runtime. */
    public Software toProvide(Software wanted) {
        Software.Image image = wanted.container();
        boolean runsInIt = image != null
                && shapes.stream()
                        .allMatch(shape -> shape.job() instanceof JobTemplate.Pod pod
                                && image.name().equals("docker://" + pod.image()));
        boolean doesWithout = image != null
                && wanted.mayDoWithoutContainer()
                && software.runtimeFor(image).isEmpty();
        return runsInIt || doesWithout ? wanted.withoutContainer() : wanted;
    }

    /** Whether its files outlast a run. Those in a Pod's own folders do not. */
    public boolean keepsFiles() {
        return storage != null
                || !(shapes.get(0).job() instanceof JobTemplate.Pod pod)
                || (scratch != null
                        && pod.volumes().values().stream()
                                .anyMatch(mount -> Path.of(scratch).startsWith(mount)));
    }

    /** Whether tasks read its {@code data} where it lies, which they can unless that is a URI. */
    public boolean hasMountedData() {
        return data != null && !Address.isUri(data);
    }

    /** Whether the file is on a server that the site names as its {@code data} or {@code storage}. */
    public boolean hasServerOf(Address file) {
        return !file.isMounted()
                && Stream.of(data, storage)
                        .anyMatch(place -> place != null
                                && Address.isUri(place)
                                && Address.parse(place).sameSystemAs(file));
    }

    public int slots() {
        return shapes.stream()
                .mapToInt(shape -> shape.nodes().size() * shape.nodes().get(0).slots())
                .sum();
    }

    /** Whether its nodes are reached through SSH or Slurm. */
    public boolean remote() {
        return nodes.get(0).remote();
    }

    public boolean fits(Demand demand) {
        return shapes.stream().anyMatch(shape -> demand.fitsIn(shape.size()));
    }
}
