package dev.farflow.internal.listing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.io.Resources;
import dev.farflow.internal.document.Document;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Sequence;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.JobTraits;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Runs one of Farflow's scripts inside another tool, and reads its reply. The script gets the workflow file's name in
 * {@code FARFLOW_FILE}. It writes JSON to the path in {@code FARFLOW_REPLY}, since the user's code may print anything.
 * The reply has either the parts of a {@link JobList} and {@code warnings}, or a {@code refusal} and an optional
 * {@code line}.
 *
 * @param resources the names of the script and then of the files that it loads, in {@code owner}'s package
 */
public record ListingScript(String packageName, Class<?> owner, List<String> resources) {

    /** Unpacks the script into a temporary folder, and runs the command that {@code command} builds from its path. */
    public JobList run(ListRequest request, Map<String, String> environment, Function<Path, List<String>> command) {
        try {
            Path scratch = Files.createTempDirectory("farflow-listing").toAbsolutePath();
            try {
                for (String name : resources) {
                    Files.writeString(
                            scratch.resolve(name), Resources.toString(Resources.getResource(owner, name), UTF_8));
                }
                Path reply = scratch.resolve("reply.json");
                Map<String, String> variables = new HashMap<>(environment);
                variables.put("FARFLOW_FILE", request.name());
                variables.put("FARFLOW_REPLY", reply.toString());
                Tool.run(request, packageName, variables, command.apply(scratch.resolve(resources.get(0))));
                if (!Files.exists(reply)) {
                    throw new BadInputException(
                            request.location(),
                            "it ends " + packageName + " before any job is listed; remove its exit");
                }
                return read(Document.read(reply).mapping(), request);
            } finally {
                MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JobList read(Mapping reply, ListRequest request) {
        Optional<Value> refusal = reply.find("refusal");
        if (refusal.isPresent()) {
            throw new BadInputException(
                    new Location(request.location().file(), line(reply)),
                    refusal.get().text());
        }
        texts(reply, "warnings").forEach(request.warnings());
        return new JobList(
                field(reply, "jobs").items().stream()
                        .map(job -> job(job.mapping()))
                        .toList(),
                texts(reply, "results"),
                texts(reply, "needed"),
                texts(reply, "temporary"),
                texts(reply, "satisfied"),
                isSet(reply, "serial"),
                new Remainder(awaitedOutputs(reply), texts(reply, "consulted"), texts(reply, "loaded")));
    }

    private static List<Remainder.Output> awaitedOutputs(Mapping reply) {
        return items(reply, "awaited").stream()
                .map(Value::mapping)
                .map(wait -> new Remainder.Output(
                        field(wait, "output").text(), field(wait, "kind").text()))
                .toList();
    }

    private static ListedJob job(Mapping job) {
        Map<String, Object> settings = new LinkedHashMap<>();
        field(job, "settings").mapping().entries().forEach(setting -> settings.put(setting.key(), plain(setting)));
        return new ListedJob(
                field(job, "id").text(),
                field(job, "kind").text(),
                field(job, "script").text(),
                texts(job, "inputs"),
                texts(job, "helpers"),
                texts(job, "outputs"),
                texts(job, "after"),
                settings,
                line(job),
                new JobTraits(
                        isSet(job, "always"),
                        isSet(job, "stamp"),
                        job.find("text").map(Value::text).orElse("")));
    }

    private static Object plain(Value value) {
        if (value instanceof Mapping mapping) {
            return mapping.entries().stream().collect(Collectors.toMap(Value::key, ListingScript::plain));
        }
        return value instanceof Sequence
                ? value.items().stream().map(Value::text).toList()
                : value.text();
    }

    private static boolean isSet(Mapping mapping, String key) {
        return mapping.find(key).filter(flag -> flag.text().equals("true")).isPresent();
    }

    private static int line(Mapping mapping) {
        return mapping.find("line")
                .map(line -> (int) line.wholeNumber(0, Integer.MAX_VALUE))
                .orElse(0);
    }

    private static List<String> texts(Mapping mapping, String key) {
        return items(mapping, key).stream().map(Value::text).toList();
    }

    private static List<Value> items(Mapping mapping, String key) {
        return mapping.find(key).map(Value::items).orElse(List.of());
    }

    private static Value field(Mapping mapping, String key) {
        return mapping.find(key).orElseThrow();
    }
}
