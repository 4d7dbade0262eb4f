package dev.farflow.internal.replay;

import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.site.SiteSoftware;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A workflow with a trace's shape, whose tasks wait and write. Files are named by number, since an id may be any text. */
final class StandIns {
    /** The variable that gives tasks their site's speed: the microseconds to wait for each recorded millisecond. */
    private static final String PACE = "FARFLOW_REPLAY_PACE";

    /** A file of random bytes beside the inputs, from which tasks fill their outputs. */
    static final String NOISE = "noise";

    /**
     * Writes the outputs during the wait, so that writing does not lengthen the task. An output is its name followed by
     * noise, so it differs from the other outputs and is the same in every attempt, as a repeatable task requires.
     */
    private static final String SCRIPT = """
            micros=$((millis * ${FARFLOW_REPLAY_PACE:-1000}))
            ((micros == 0)) || sleep "${micros}e-6" &
            next=0
            for size in $sizes; do
              name=${outputs[next++]}
              printf %s "${name:0:size}" > "$name"
              if ((size > ${#name})); then head -c "$((size - ${#name}))" "$noise" >> "$name"; fi
            done
            wait "$!"
            """;

    private StandIns() {}

    static Workflow workflow(Problem trace, Scale scale, Path folder) {
        Workflow recorded = trace.workflow();
        Map<String, InputFile> inputs = new HashMap<>();
        for (int file = 0; file < recorded.fileCount(); file++) {
            if (recorded.producer(file) == Workflow.NO_TASK) {
                inputs.put(path(file), new InputFile(scale.bytes(trace.bytes(file)), true, Set.of()));
            }
        }
        return new Workflow(
                recorded.name(),
                folder,
                IntStream.range(0, recorded.taskCount())
                        .mapToObj(task -> task(trace, task, scale, folder.resolve(NOISE)))
                        .toList(),
                List.of(),
                path -> Optional.ofNullable(inputs.get(path)));
    }

    private static Task task(Problem trace, int number, Scale scale, Path noise) {
        Workflow workflow = trace.workflow();
        Task recorded = workflow.task(number);
        long millis = Math.round(1000 * trace.seconds(number) * scale.time());
        List<Long> sizes = Arrays.stream(workflow.writes(number))
                .mapToObj(file -> scale.bytes(trace.bytes(file)))
                .toList();
        Map<String, String> variables = Map.of(
                "millis",
                Long.toString(millis),
                "noise",
                noise.toString(),
                "sizes",
                sizes.stream().map(String::valueOf).collect(Collectors.joining(" ")));
        return new Task(
                recorded.id(),
                recorded.kind(),
                new Command(SCRIPT, variables, Map.of()),
                paths(workflow.reads(number)),
                List.of(),
                paths(workflow.writes(number)),
                recorded.after(),
                recorded.demand(),
                recorded.policy(),
                new Estimate(OptionalDouble.of(millis / 1000.0), sizes),
                recorded.location());
    }

    private static List<String> paths(int[] files) {
        return Arrays.stream(files).mapToObj(StandIns::path).toList();
    }

    private static String path(int file) {
        return "file-" + file;
    }

    /** The same sites, without the set-up, scratch space and data of the real programs. */
    static Platform platform(Platform real) {
        List<Site> sites = real.sites().stream()
                .map(site -> new Site(
                        site.index(),
                        site.name(),
                        site.nodes(),
                        site.shapes(),
                        site.speed(),
                        site.speed() == 1 ? null : "export " + PACE + "=" + Math.round(1000 / site.speed()),
                        null,
                        null,
                        null,
                        ConfinementRule.NONE,
                        SiteSoftware.DEFAULT,
                        null,
                        site.location()))
                .toList();
        return new Platform(sites, real.network(), real.home(), real.inputsEverywhere(), real.resultsComeHome());
    }
}
