package dev.farflow.internal.workflow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.SortedMap;

/**
 * The tasks through which a workflow grows. They are tasks like any other, so that retries, reuse, confinement and lineage
 * cover them, but the agent carries them out itself.
 */
public final class Builtins {
    /** The directory of the files that come to the coordinator. */
    public static final String AWAITED = ".farflow/awaited/";

    private static final String PREFIX = "farflow:";
    private static final OptionalDouble BRIEF = OptionalDouble.of(0.01);
    private static final long USUAL_BYTES = 1000;

    private Builtins() {}

    /** Brings the names and sizes in a directory output to the coordinator, for {@link Arrivals#names}. */
    public static Task list(String directory, Location location) {
        return task(Interpreter.LIST, directory, Map.of(namesOf(directory), USUAL_BYTES), location);
    }

    /** Brings an output to the coordinator, for {@link Arrivals#content}. */
    public static Task fetch(String path, Location location) {
        return task(Interpreter.FETCH, path, Map.of(copyOf(path), USUAL_BYTES), location);
    }

    /**
     * Makes entries of a directory output into files of the workflow, each of which travels alone.
     *
     * @param members their paths, which begin with the directory's, and their sizes
     */
    public static Task unpack(String directory, Map<String, Long> members, Location location) {
        return task(Interpreter.UNPACK, directory, members, location);
    }

    /** As {@link #unpack}, for a directory whose other members further tasks may unpack. Its id names the first member. */
    public static Task unpackPart(String directory, SortedMap<String, Long> members, Location location) {
        return task(Interpreter.UNPACK, members.firstKey(), directory, members, location);
    }

    private static Task task(Interpreter interpreter, String input, Map<String, Long> outputs, Location location) {
        return task(interpreter, input, input, outputs, location);
    }

    private static Task task(
            Interpreter interpreter, String subject, String input, Map<String, Long> outputs, Location location) {
        String kind = PREFIX + interpreter.name().toLowerCase(Locale.ROOT);
        return new Task(
                kind + "[" + subject + "]",
                kind,
                Command.of(interpreter, kind),
                List.of(input),
                List.of(),
                List.copyOf(outputs.keySet()),
                List.of(),
                Demand.ONE_CORE,
                Policy.DEFAULT,
                new Estimate(BRIEF, List.copyOf(outputs.values())),
                location);
    }

    /** Whether the file is the output of a {@link #list} or a {@link #fetch}, and so goes to the state folder. */
    public static boolean isAwaited(String path) {
        return path.startsWith(AWAITED);
    }

    static String namesOf(String directory) {
        return AWAITED + hash(directory) + ".names";
    }

    static String copyOf(String path) {
        return AWAITED + hash(path) + (path.endsWith("/") ? "/" : "");
    }

    private static String hash(String path) {
        return Hashing.sha256().hashString(path, UTF_8).toString().substring(0, 32);
    }
}
