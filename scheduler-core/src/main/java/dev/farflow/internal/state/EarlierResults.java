package dev.farflow.internal.state;

import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The results that earlier runs put in a workflow's folder, which patterns are not to take for the user's files. */
public final class EarlierResults {
    private EarlierResults() {}

    /** Reads a workflow, given the paths to keep from its patterns. */
    public static Workflow readWithout(StateFolder state, Function<Set<String>, Workflow> reader) throws IOException {
        Map<String, String> delivered =
                Journal.consult(state, History::deliveries).orElse(Map.of());
        Workflow workflow = reader.apply(delivered.keySet());
        List<String> orphans = delivered.keySet().stream()
                .filter(path -> workflow.findFile(path).isEmpty()
                        && Files.exists(workflow.folder().resolve(path)))
                .toList();
        if (orphans.isEmpty()) {
            return workflow;
        }
        // What the user has put in place of a result is the user's.
        Digests digests = Journal.consult(state, Digests::new).orElse(new Digests(null));
        Set<String> untouched = new HashSet<>(delivered.keySet());
        for (String path : orphans) {
            if (!digests.identify(workflow.folder().resolve(path)).digest().equals(delivered.get(path))) {
                untouched.remove(path);
            }
        }
        return untouched.size() == delivered.size() ? workflow : reader.apply(untouched);
    }
}
