package dev.farflow.internal.run;

import dev.farflow.internal.content.Listing;
import dev.farflow.internal.decision.Fingerprint;
import dev.farflow.internal.decision.Inheritance;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.Digests;
import dev.farflow.internal.state.History;
import dev.farflow.internal.state.Journal;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.store.Store;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Finds out what a run begins with, from the journal, the user's files and the stores. It changes none of them. */
final class Survey {
    final History history;
    final Digests digests;
    final Originals originals;
    final Inheritance inheritance;

    Survey(Problem problem, RunSettings settings, @Nullable Journal journal, BooleanSupplier cancelled)
            throws IOException {
        Workflow workflow = problem.workflow();
        history = new History(journal, workflow);
        digests = new Digests(journal);
        originals = new Originals(problem, settings.results(), History.deliveries(journal));
        Map<Integer, Inheritance.Memory> memories = new HashMap<>();
        for (int task = 0; task < workflow.taskCount(); task++) {
            History.Entry entry = history.of(task).orElse(null);
            if (entry != null
                    && !settings.forced().contains(task)
                    && entry.recipe().equals(Fingerprint.recipe(workflow.task(task)))) {
                memories.put(task, entry.memory());
            }
        }
        inheritance = new Inheritance(
                originals.identifyInputs(digests, cancelled),
                memories,
                originals.identifyResults(digests, file -> memories.containsKey(workflow.producer(file))),
                stores(problem.platform(), settings.state()));
    }

    private static Map<Integer, Map<String, Long>> stores(Platform platform, StateFolder state) throws IOException {
        Map<Integer, Map<String, Long>> stores = new HashMap<>();
        for (Node node : platform.nodes()) {
            Path store = state.store(platform.site(node.site()), node);
            Map<String, Long> sizes = new HashMap<>();
            for (String key : Store.keys(store)) {
                sizes.put(
                        key,
                        node.hasStoreCap()
                                ? Listing.of(Store.locate(store, key)).bytes()
                                : 0);
            }
            stores.put(node.index(), sizes);
        }
        return stores;
    }
}
