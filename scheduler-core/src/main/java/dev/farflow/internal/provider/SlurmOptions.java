package dev.farflow.internal.provider;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.JobTemplate;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.workflow.Demand;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The options with which Slurm's commands are called for one shape. */
record SlurmOptions(Shape shape) {
    private static final Pattern ASKS_FOR_MEMORY = Pattern.compile("(?s)--mem(-per-[cg]pu)?(=.*)?");
    private static final Pattern ASKS_FOR_GPUS =
            Pattern.compile("(?s)--gpus.*|-G.*|--gres=.*gpu.*|(gres[:/])?gpu(:.*)?");

    JobTemplate.Slurm job() {
        return (JobTemplate.Slurm) requireNonNull(shape.job());
    }

    /** Empty for Slurm's default. It may be a list. */
    Optional<String> partition() {
        return job().option("--partition", "-p").or(() -> Optional.ofNullable(job().partition()));
    }

    boolean argsAskForMemory() {
        return job().args().stream().anyMatch(ASKS_FOR_MEMORY.asMatchPredicate());
    }

    /** For the commands that have to find the jobs again, as quoted words. */
    String cluster() {
        return job().option("--clusters", "-M")
                .or(() -> job().option("--cluster", ""))
                .map(clusters -> ShellQuote.quote("--clusters=" + clusters))
                .orElse("");
    }

    /** As quoted words. The user's come late, so that they win, and what they ask for in their own way is left to them. */
    String sbatch() {
        Demand size = shape.size();
        List<String> options = new ArrayList<>(
                List.of("--nodes=1", "--ntasks=1", "--no-requeue", "--cpus-per-task=" + Math.max(1, size.cores())));
        Optional.ofNullable(job().partition()).ifPresent(partition -> options.add("--partition=" + partition));
        Optional.ofNullable(job().account()).ifPresent(account -> options.add("--account=" + account));
        Optional.ofNullable(shape.time()).ifPresent(time -> options.add("--time=" + time.toMinutes()));
        if (shape.hasMemory() && !argsAskForMemory()) {
            options.add("--mem=" + shape.memoryMebibytes() + "M");
        }
        options.addAll(job().args());
        if (size.gpus() > 0 && job().args().stream().noneMatch(ASKS_FOR_GPUS.asMatchPredicate())) {
            options.add("--gres="
                    + job().option("--gres", "").map(others -> others + ",").orElse("") + "gpu:" + size.gpus());
        }
        return options.stream().map(ShellQuote::quote).collect(Collectors.joining(" "));
    }
}
