package dev.farflow.internal.site;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a batch system needs to know of one shape's jobs, besides their size and time. */
public sealed interface JobTemplate {
    /** The arguments are further options of {@code sbatch}. */
    record Slurm(@Nullable String partition, @Nullable String account, List<String> args) implements JobTemplate {
        /** The value of the last of the arguments that is this option, in any of the spellings that sbatch takes. */
        public Optional<String> option(String longName, String shortName) {
            String value = null;
            for (int i = 0; i < args.size(); i++) {
                String word = args.get(i);
                if ((word.equals(longName) || word.equals(shortName)) && i + 1 < args.size()) {
                    value = args.get(++i);
                } else if (word.startsWith(longName + "=")) {
                    value = word.substring(longName.length() + 1);
                } else if (!shortName.isEmpty() && word.startsWith(shortName)) {
                    value = word.substring(shortName.length());
                }
            }
            return Optional.ofNullable(value).map(String::strip);
        }
    }

    /**
     * The user's own Bash, which runs on the login host.
     *
     * @param status lists the jobs that are queued or running; null if there is no such command
     * @param cancel withdraws one job; null likewise
     * @param detached {@code submit} may last as long as the agent, so it is not waited for and names no job
     */
    record Commands(
            String submit,
            @Nullable String status,
            @Nullable String cancel,
            boolean detached) implements JobTemplate {}

    /**
     * A Kubernetes Pod.
     *
     * @param volumes by the name of a PersistentVolumeClaim, where it is mounted
     * @param spec further fields of the Pod's spec, as maps, lists, texts, numbers and flags
     */
    record Pod(String image, Map<String, String> volumes, Map<String, Object> spec) implements JobTemplate {}
}
