package dev.farflow.internal.format;

import com.google.common.collect.Maps;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Keeps what the first reading of a workflow that grows has parsed, so that an edit during the run cannot reach later ones. */
public final class Memo {
    private final Map<String, Object> values = new ConcurrentHashMap<>();
    private final Set<String> lasting = ConcurrentHashMap.newKeySet();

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

    /** As {@link #get}, for plain data. Only such values reach the coordinators of a detached run, as JSON. */
    public <T> T getLasting(String key, Class<T> type, Supplier<T> first) {
        T value = get(key, type, first);
        lasting.add(key);
        return value;
    }

    public Map<String, Object> lastingValues() {
        return Maps.filterKeys(values, lasting::contains);
    }
}
