package dev.farflow.internal.software;

import java.util.Map;

/** What one node has for its tasks' software: the site's cache, its GPUs and its environment. */
public final class NodeSoftware {
    final SoftwareCache cache;
    final Gpus gpus;
    final Map<String, String> environment;
    final RuntimeOptions options;

    public NodeSoftware(SoftwareCache cache, Gpus gpus, Map<String, String> environment) {
        this.cache = cache;
        this.gpus = gpus;
        this.environment = environment;
        options = new RuntimeOptions(environment);
    }
}
