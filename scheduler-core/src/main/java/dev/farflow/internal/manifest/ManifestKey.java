package dev.farflow.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import dev.farflow.internal.pattern.ConfinementRule;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A hash of this program and of what it was asked to do. */
public final class ManifestKey {
    private ManifestKey() {}

    /** The settings are made of records, collections and plain values. Every component counts, also one that is added later. */
    public static String of(Object... settings) throws IOException {
        StringBuilder text = new StringBuilder();
        describe(List.of(program(), System.getProperty("user.home"), List.of(settings)), text);
        return Hashing.sha256().hashString(text, UTF_8).toString();
    }

    /** Two builds may have one version number, so the jars count by their stamps. */
    private static List<Object> program() throws IOException {
        Set<Path> parts = new TreeSet<>();
        for (String entry : Splitter.on(File.pathSeparatorChar).split(System.getProperty("java.class.path"))) {
            parts.add(Path.of(entry));
        }
        Path own = Path.of(URI.create(ManifestKey.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(own.resolveSibling(""))) {
            for (Path jar : jars) {
                if (jar.toString().endsWith(".jar")) {
                    parts.add(jar);
                }
            }
        }
        List<Object> stamps = new ArrayList<>(List.of(System.getProperty("java.version")));
        for (Path part : parts) {
            File file = part.toFile();
            stamps.add(List.of(part, file.length(), file.lastModified()));
        }
        return stamps;
    }

    private static void describe(@Nullable Object value, StringBuilder text) {
        if (value == null) {
            text.append('-');
        } else if (value instanceof Record record) {
            describe(components(record), text);
        } else if (value instanceof Map<?, ?> map) {
            describe(map.entrySet(), text);
        } else if (value instanceof Map.Entry<?, ?> entry) {
            describe(List.of(entry.getKey(), entry.getValue()), text);
        } else if (value instanceof Collection<?> items) {
            describeAll(items, text);
        } else if (isPlain(value)) {
            text.append(value.toString().length()).append(':').append(value);
        } else {
            // It may have state that cannot be seen from here, so the key must match no other.
            text.append(UUID.randomUUID());
        }
    }

    private static void describeAll(Collection<?> items, StringBuilder text) {
        List<String> parts = new ArrayList<>();
        for (Object item : items) {
            StringBuilder part = new StringBuilder();
            describe(item, part);
            parts.add(part.toString());
        }
        if (items instanceof Set) {
            Collections.sort(parts);
        }
        text.append('[').append(String.join("", parts)).append(']');
    }

    private static boolean isPlain(Object value) {
        return value instanceof String
                || value instanceof Number
                || value instanceof Boolean
                || value instanceof Enum
                || value instanceof Path
                || value instanceof Duration
                || (value instanceof ConfinementRule rule && rule.isEmpty());
    }

    private static List<@Nullable Object> components(Record record) {
        List<@Nullable Object> values = new ArrayList<>();
        try {
            for (RecordComponent component : record.getClass().getRecordComponents()) {
                values.add(component.getAccessor().invoke(record));
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("a setting must be a public record", e);
        }
        return values;
    }
}
