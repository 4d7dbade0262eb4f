package dev.farflow.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Ordering;
import com.google.common.hash.Hashing;
import dev.farflow.internal.content.CachedDigest;
import dev.farflow.internal.workflow.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Records all that a reading of a workflow in Farflow's own format learns of this machine. While each answer stays the
 * same, reading the workflow again with the same options gives the same tasks.
 */
public final class Observations {
    /** Something that a reading asks. The subject is a path from the workflow's folder, or a variable's name. */
    public record Question(Kind kind, String subject) {
        public enum Kind {
            LISTING,
            PRESENCE,
            SIZE,
            IS_DIRECTORY,
            VARIABLE
        }

        /** The answer now, in the form in which it is recorded. */
        public String ask(Path folder, Map<String, String> environment) {
            return switch (kind) {
                case LISTING -> ofNames(FileTree.local(folder).list(subject));
                case PRESENCE ->
                    String.valueOf(FileTree.local(folder).size(subject).isPresent());
                case SIZE -> ofSize(FileTree.local(folder).size(subject));
                case IS_DIRECTORY -> String.valueOf(Files.isDirectory(folder.resolve(subject)));
                case VARIABLE -> ofValue(environment.get(subject));
            };
        }
    }

    private final Map<String, String> environment;
    private final Map<Question, String> answers = new ConcurrentHashMap<>();
    private final Map<Path, CachedDigest> opened = new ConcurrentHashMap<>();
    private volatile boolean ownFormat;
    private volatile boolean spoilt;

    /** The reading takes its variables from this environment. */
    public Observations(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Whether this is all that the reading depended on, and none of the files that it opened has changed since. */
    public boolean areComplete() {
        return ownFormat
                && !spoilt
                && opened.entrySet().stream().allMatch(file -> isStill(file.getKey(), file.getValue()));
    }

    private static boolean isStill(Path file, CachedDigest before) {
        try {
            CachedDigest now = CachedDigest.of(file, before);
            return before.stamp().isEmpty() ? now.version().equals(before.version()) : now.equals(before);
        } catch (IOException e) {
            return false;
        }
    }

    public Map<Question, String> answers() {
        return Collections.unmodifiableMap(answers);
    }

    /** What each file held that the reading opened, by its absolute path. */
    public Map<Path, CachedDigest> opened() {
        return Collections.unmodifiableMap(opened);
    }

    /** The readers of other formats do not say what they look at, and do not call this. */
    void openingWorkflow(Path file) {
        ownFormat = true;
        opening(file);
    }

    /** Call it before the file is read. */
    void opening(Path file) {
        try {
            if (!Files.isRegularFile(file)) {
                spoilt = true;
            } else if (!opened.containsKey(file.toAbsolutePath())) {
                opened.put(file.toAbsolutePath(), CachedDigest.of(file, null));
            }
        } catch (IOException e) {
            // The reader meets the same fault, and reports it.
            spoilt = true;
        }
    }

    /** For a size on which the tasks depend. */
    void foundSize(String path, OptionalLong bytes) {
        note(Question.Kind.SIZE, path, ofSize(bytes));
    }

    /** For a reading that depends on something which is not recorded. */
    void spoil() {
        spoilt = true;
    }

    void foundDirectory(String path, boolean isDirectory) {
        note(Question.Kind.IS_DIRECTORY, path, String.valueOf(isDirectory));
    }

    private void note(Question.Kind kind, String subject, String answer) {
        String earlier = answers.putIfAbsent(new Question(kind, subject), answer);
        if (earlier != null && !earlier.equals(answer)) {
            spoilt = true;
        }
    }

    /** Of a file, it records only that it is there: an input's size is no part of any task. */
    FileTree watching(FileTree folder) {
        return new FileTree() {
            @Override
            public List<String> list(String directory) {
                List<String> names = folder.list(directory);
                note(Question.Kind.LISTING, directory, ofNames(names));
                return names;
            }

            @Override
            public OptionalLong size(String path) {
                OptionalLong bytes = folder.size(path);
                note(Question.Kind.PRESENCE, path, String.valueOf(bytes.isPresent()));
                return bytes;
            }
        };
    }

    /** What a server says is not recorded. */
    UriFiles watching(UriFiles servers) {
        return new UriFiles() {
            @Override
            public List<String> list(String directoryUri) {
                spoilt = true;
                return servers.list(directoryUri);
            }

            @Override
            public Map<String, InputFile> find(Collection<String> uris) {
                spoilt = true;
                return servers.find(uris);
            }
        };
    }

    /** Records each variable that is looked up, whether or not it is set. */
    Map<String, String> environment() {
        return new AbstractMap<>() {
            @Override
            public @Nullable String get(@Nullable Object name) {
                String value = environment.get(name);
                if (!answers.containsKey(new Question(Question.Kind.VARIABLE, String.valueOf(name)))) {
                    note(Question.Kind.VARIABLE, String.valueOf(name), ofValue(value));
                }
                return value;
            }

            @Override
            public boolean containsKey(@Nullable Object name) {
                return get(name) != null;
            }

            @Override
            public Set<Map.Entry<String, String>> entrySet() {
                spoilt = true;
                return environment.entrySet();
            }
        };
    }

    private static String ofNames(List<String> names) {
        return digest(String.join("\0", Ordering.natural().sortedCopy(names)));
    }

    private static String ofSize(OptionalLong bytes) {
        return bytes.isPresent() ? Long.toString(bytes.getAsLong()) : "absent";
    }

    /** A value may be a secret. */
    private static String ofValue(@Nullable String value) {
        return value == null ? "unset" : digest(value);
    }

    private static String digest(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString();
    }
}
