package dev.farflow.internal.history;

import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.History;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a workflow's patterns from matching the results that earlier runs put in its folder. */
public final class EarlierResults {
    private EarlierResults() {}

    /**
     * The reader may ask for the paths that patterns must not match. A result that the user has replaced is not among them.
     * If it does not ask, the journal is not opened.
     */
    public static Workflow readWithout(StateFolder state, Path folder, Function<Supplier<Set<String>>, Workflow> reader)
            throws IOException {
        Deliveries deliveries = new Deliveries(state);
        // Results can be large, so only those that could make a difference are read.
        Workflow workflow;
        try {
            workflow = reader.apply(deliveries::paths);
        } catch (BadInputException e) {
            Set<String> untouched = untouched(state, folder, deliveries.asked(), path -> true);
            if (untouched.size() == deliveries.asked().size()) {
                throw e;
            }
            return reader.apply(() -> untouched);
        }
        Set<String> untouched = untouched(
                state,
                folder,
                deliveries.asked(),
                path -> workflow.findFile(path).isEmpty());
        return untouched.size() == deliveries.asked().size() ? workflow : reader.apply(() -> untouched);
    }

    /** The digests of the delivered results by path, read when they are first asked for. */
    private static final class Deliveries {
        private final StateFolder state;
        private @Nullable Map<String, String> digests;

        Deliveries(StateFolder state) {
            this.state = state;
        }

        Set<String> paths() {
            try {
                if (digests == null) {
                    digests = Journal.consult(state, History::deliveries).orElse(Map.of());
                }
                return digests.keySet();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Empty if nobody has asked. */
        Map<String, String> asked() {
            return digests == null ? Map.of() : digests;
        }
    }

    /** The results of earlier runs that the user has not replaced. */
    public static Set<String> untouched(StateFolder state, Path folder) throws IOException {
        return untouched(
                state, folder, Journal.consult(state, History::deliveries).orElse(Map.of()), path -> true);
    }

    private static Set<String> untouched(
            StateFolder state, Path folder, Map<String, String> delivered, Predicate<String> inDoubt)
            throws IOException {
        Set<String> untouched = new HashSet<>(delivered.keySet());
        List<String> doubtful = untouched.stream()
                .filter(path -> inDoubt.test(path) && Files.exists(folder.resolve(path)))
                .toList();
        if (!doubtful.isEmpty()) {
            Digests digests = Journal.consult(state, Digests::new).orElse(new Digests(null));
            for (String path : doubtful) {
                if (!digests.identifyWhole(folder.resolve(path)).digest().equals(delivered.get(path))) {
                    untouched.remove(path);
                }
            }
        }
        return untouched;
    }
}
