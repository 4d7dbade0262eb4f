package dev.farflow.internal.format;

import dev.farflow.internal.document.Document;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Sequence;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.trace.TraceReader;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.BaseFolder;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Reads a workflow file of any format. */
public final class WorkflowFile {
    public static final String OWN_FORMAT = "farflow";
    public static final String TRACE_FORMAT = "wfformat";

    /** The names of the formats. */
    public static final List<String> FORMATS = Stream.concat(
                    Stream.of(OWN_FORMAT, TRACE_FORMAT),
                    Formats.FOREIGN.stream().map(Format::name))
            .toList();

    private static final List<String> KEYS = List.of("name", "params", "tasks", "results");

    private WorkflowFile() {}

    /**
     * Reads the file in the format that it appears to have, and looks for its inputs. Nothing is written.
     *
     * @throws BadInputException if it is invalid; the message gives the line and says how to fix it
     */
    public static Workflow read(Path file, ReadOptions options) {
        Optional<Mapping> earlier = parsedEarlier(file, options);
        if (earlier.isPresent()) {
            return readOwn(file, earlier.get(), options);
        }
        for (Format format : Formats.FOREIGN) {
            if (format.recognises(file)) {
                refuseAsAddition(file, options);
                return format.read(file, options);
            }
        }
        try {
            return read(parse(file, options), file, options);
        } catch (BadInputException e) {
            throw UnsupportedLanguages.explain(file).orElse(e);
        }
    }

    /** Reads an already parsed tree, in Farflow's own format or as a trace. {@code file} need not exist. */
    public static Workflow read(Mapping root, Path file, ReadOptions options) {
        return TraceReader.recognises(root) ? readTrace(file, root, options) : readOwn(file, root, options);
    }

    /** As {@link #read(Path, ReadOptions)}, in one of the {@link #FORMATS}. */
    public static Workflow read(Path file, ReadOptions options, String format) {
        return switch (format.toLowerCase(Locale.ROOT)) {
            case OWN_FORMAT -> readOwn(file, parse(file, options), options);
            case TRACE_FORMAT -> readTrace(file, Document.read(file).mapping(), options);
            default ->
                Formats.FOREIGN.stream()
                        .filter(foreign -> foreign.name().equalsIgnoreCase(format))
                        .findFirst()
                        .orElseThrow(() -> new BadInputException(
                                "unknown format " + Spelling.quote(format) + Spelling.suggest(format, FORMATS)))
                        .read(file, options);
        };
    }

    private static void refuseAsAddition(Path file, ReadOptions options) {
        if (options.earlier().isPresent()) {
            throw new BadInputException(
                    new Location(file.toString(), 0), "an open run takes tasks only in Farflow's own format");
        }
    }

    private static Workflow readTrace(Path file, Mapping root, ReadOptions options) {
        refuseAsAddition(file, options);
        options.refuseSelection(file, "a trace is taken whole, as it was recorded");
        return TraceReader.read(root, withoutExtension(file.getFileName().toString()), BaseFolder.of(file));
    }

    /** Whether the options' memo has all of the file, as it does for one in our own format that can grow. */
    public static boolean isMemorised(Path file, ReadOptions options) {
        return parsedEarlier(file, options).isPresent();
    }

    /**
     * Reads a file that {@link #isMemorised} again, to record what it needs of this machine.
     *
     * @param localSites the names of the sites on this machine
     */
    public static HomeSnapshot.Taken snapshot(Path file, ReadOptions options, Set<String> localSites) {
        HomeSnapshot snapshot = new HomeSnapshot(
                new TreeSnapshot(), new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashMap<>());
        Path folder = BaseFolder.of(file);
        Home home = new Home(folder, snapshot.folder().recording(FileTree.local(folder)), options);
        return readOwn(
                file,
                parse(file, options),
                home,
                snapshot.recording(options, localSites),
                (rules, known) -> rules.foresee(known, snapshot));
    }

    private static Workflow readOwn(Path file, Mapping root, ReadOptions options) {
        return readOwn(file, root, new Home(BaseFolder.of(file), options), options, (rules, known) -> known);
    }

    private static <T> T readOwn(
            Path file, Mapping root, Home home, ReadOptions options, BiFunction<OwnWorkflow, Workflow, T> result) {
        root.allowOnly(KEYS);
        Location whole = new Location(file.toString(), 0);
        if (!options.included().isEmpty()) {
            throw new BadInputException(
                    whole, "--include is for other tools' files; here, list a task's helpers under its files");
        }
        String fileName = file.getFileName().toString();
        Map<String, String> params = params(root, options.params(), whole);

        String name = root.find("name").map(Value::text).orElse(withoutExtension(fileName));
        List<Value> results = root.find("results").map(Value::items).orElse(List.of());
        boolean wantsNone = results.isEmpty()
                && root.find("results").isPresent()
                && options.targets().isEmpty();
        // This is the last use of the tree, so that its memory can be freed before the rules are expanded.
        RuleReader reader = new RuleReader(params, home);
        List<Rule> rules = rules(root, reader, options.earlier().isPresent());
        if (rules.stream().anyMatch(Rule::mayGrow)) {
            options.memo().getLasting(memoKey(file), Mapping.class, () -> root);
        }
        OwnWorkflow expanded = new OwnWorkflow(file, rules, reader, home, options);
        Workflow workflow = expanded.build(name, results, params);
        return result.apply(
                expanded,
                options.earlier()
                        .map(run -> run.complete(
                                wantsNone ? workflow.withResults(List.of()) : workflow, options.maxTasks()))
                        .orElse(workflow));
    }

    private static Mapping parse(Path file, ReadOptions options) {
        return parsedEarlier(file, options).orElseGet(() -> {
            options.observations().ifPresent(recorder -> recorder.openingWorkflow(file));
            return Document.read(file).mapping();
        });
    }

    private static Optional<Mapping> parsedEarlier(Path file, ReadOptions options) {
        return options.memo().find(memoKey(file), Mapping.class);
    }

    private static String memoKey(Path file) {
        return "rules " + file.toAbsolutePath();
    }

    private static Map<String, String> params(Mapping root, Map<String, String> overrides, Location whole) {
        Map<String, String> params = new LinkedHashMap<>();
        for (Value entry :
                root.find("params").map(value -> value.mapping().entries()).orElse(List.of())) {
            params.put(VariableNames.forShell(entry.key(), entry), entry.text());
        }
        overrides.forEach((name, value) -> {
            if (params.replace(name, value) == null) {
                throw new BadInputException(
                        whole,
                        "--param names " + Spelling.quote(name) + ", which the workflow does not have under params"
                                + Spelling.suggest(name, params.keySet()));
            }
        });
        return Collections.unmodifiableMap(params);
    }

    private static List<Rule> rules(Mapping root, RuleReader reader, boolean mayBeNone) {
        if (mayBeNone && root.find("tasks").isEmpty()) {
            return List.of();
        }
        Value tasks = root.require("tasks", "{hello: {run: echo hello}}");
        if (tasks instanceof Sequence) {
            throw tasks.error("tasks must be a mapping with a key for each task, not a list");
        }
        if (tasks.mapping().entries().isEmpty() && !mayBeNone) {
            throw tasks.error("the workflow has no tasks");
        }
        return tasks.mapping().entries().stream().map(reader::read).toList();
    }

    private static String withoutExtension(String fileName) {
        int dot = fileName.lastIndexOf('.');
        return dot > 0 ? fileName.substring(0, dot) : fileName;
    }
}
