package dev.farflow.internal.coordinator;

import dev.farflow.internal.format.HomeSnapshot;
import dev.farflow.internal.format.Memo;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Rereader} has from a workflow's first reading, as plain data for a detached run's coordinators.
 *
 * @param memo by key, the lasting values of the {@link Memo}
 * @param snapshot null unless the run goes to a site
 */
public record SavedReading(
        WorkflowSource source,
        SiteRules rules,
        Set<String> delivered,
        Map<String, Value> memo,
        @Nullable HomeSnapshot snapshot) {

    /** A value of any class. */
    record Value(String type, String json) {
        static Value of(Object value) {
            return new Value(value.getClass().getName(), RecordJson.format(value));
        }

        Object parse() throws IOException {
            try {
                return RecordJson.parse(json, Class.forName(type));
            } catch (ClassNotFoundException e) {
                throw new IOException("the run was started by another release of Farflow", e);
            }
        }
    }

    public Expander expander(StateFolder state, Consumer<String> warnings) throws IOException {
        Memo restored = new Memo();
        for (Map.Entry<String, Value> entry : memo.entrySet()) {
            restored.keep(entry.getKey(), entry.getValue().parse());
        }
        return new Rereader(
                source.loader(state, warnings).with(options -> options.withMemo(restored)),
                rules,
                delivered,
                snapshot,
                source::check);
    }
}
