package dev.farflow.internal.format;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Keeps what the first reading of a workflow that grows has parsed, so that an edit during the run cannot reach later ones. */
public final class Memo {
    private final Map<String, Object> values = new ConcurrentHashMap<>();

    public <T> Optional<T> find(String key, Class<T> type) {
        return Optional.ofNullable(values.get(key)).map(type::cast);
    }

    public void keep(String key, Object value) {
        values.put(key, value);
    }

    /** What is kept under the key, or else what the supplier gives, which is then kept. */
    public <T> T get(String key, Class<T> type, Supplier<T> first) {
        T value = find(key, type).orElseGet(first);
        keep(key, value);
        return value;
    }
}
