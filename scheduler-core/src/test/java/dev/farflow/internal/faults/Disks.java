package dev.farflow.internal.faults;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** What really lies in the nodes' stores and in the workflow's folder. It outlasts every coordinator. */
final class Disks {
    /** A damaged one looks like any other until it is used. */
    record Copy(int file, Version version, boolean damaged) {}

    final Map<Integer, Version> folder = new HashMap<>();
    private final Scenario scenario;
    private final List<Map<String, Copy>> stores = new ArrayList<>();

    Disks(Scenario scenario) {
        this.scenario = scenario;
        scenario.platform.nodes().forEach(node -> stores.add(new LinkedHashMap<>()));
    }

    /** By replica key. */
    Map<String, Copy> store(int node) {
        return stores.get(node);
    }

    String key(int file, Version version) {
        return ReplicaKey.of(scenario.workflow.path(file), version);
    }

    void put(int node, int file, Version version) {
        store(node).put(key(file, version), new Copy(file, version, false));
    }

    void damageOne(int node, SplittableRandom random) {
        List<String> keys = List.copyOf(store(node).keySet());
        if (!keys.isEmpty()) {
            store(node)
                    .compute(
                            keys.get(random.nextInt(keys.size())),
                            (key, copy) -> new Copy(copy.file(), copy.version(), true));
        }
    }

    /** Whether the site has the user's own copy of this version. */
    boolean hasOriginal(int site, int file, Version version) {
        boolean atHome = site == scenario.platform.home();
        return scenario.workflow.producer(file) == Workflow.NO_TASK
                ? atHome || scenario.platform.inputsEverywhere()
                : atHome && version.equals(folder.get(file));
    }

    /** In all stores, damaged or not. */
    long replicaCount(int file, Version version) {
        String key = key(file, version);
        return stores.stream().filter(store -> store.containsKey(key)).count();
    }

    boolean exists(int file, Version version) {
        return hasOriginal(scenario.platform.home(), file, version) || replicaCount(file, version) > 0;
    }

    /** As a new run finds them. */
    Map<Integer, Map<String, Long>> listStores(Platform platform) {
        Map<Integer, Map<String, Long>> listing = new HashMap<>();
        for (Node node : platform.nodes()) {
            Map<String, Long> sizes = new LinkedHashMap<>();
            store(node.index())
                    .forEach((key, copy) -> sizes.put(key, copy.version().bytes()));
            listing.put(node.index(), sizes);
        }
        return listing;
    }
}
