package dev.farflow.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.workflow.Task;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The measured times and output sizes of a workflow's tasks, by task kind. */
public record Measurements(Map<TaskKind, Profile> profiles) {
    public static final Measurements NONE = new Measurements(Map.of());

    /** Collects one run's measurements, and merges them with those of earlier runs. */
    public static final class Collector {
        private static final int MANY_KINDS = 20_000;

        private final Measurements earlier;
        private final Map<TaskKind, Profile> fresh = new HashMap<>();

        private int nextThinning = MANY_KINDS;

        public Collector(Measurements earlier) {
            this.earlier = earlier;
        }

        public void add(Task task, Profile measured) {
            if (fresh.size() >= nextThinning) {
                // A generated workflow may have a kind for each task. Its family still stands for it.
                fresh.values().removeIf(profile -> profile.count() == 1);
                nextThinning = Math.max(MANY_KINDS, 2 * fresh.size());
            }
            TaskKind.of(task).forEach(taskKind -> add(taskKind, measured));
            add(TaskKind.anyLike(task), measured);
        }

        private void add(TaskKind taskKind, Profile measured) {
            fresh.merge(taskKind, measured, (sum, one) -> sum.combine(one, LinearFit::plus));
        }

        /** The kind's profile from this run and earlier ones. This run must have measured a task of the kind. */
        public Profile profile(TaskKind taskKind) {
            Profile newer = requireNonNull(fresh.get(taskKind));
            Profile older = earlier.profiles.get(taskKind);
            return older == null ? newer : older.combine(newer, LinearFit::updatedBy);
        }

        /** The profile of the most specific of the task's kinds that this run or an earlier one has measured. */
        public Optional<Profile> find(Task task) {
            return TaskKind.of(task).stream()
                    .filter(fresh::containsKey)
                    .findFirst()
                    .map(this::profile)
                    .or(() -> earlier.find(task));
        }

        public Measurements all() {
            Map<TaskKind, Profile> all = new HashMap<>(earlier.profiles);
            fresh.keySet().forEach(taskKind -> all.put(taskKind, profile(taskKind)));
            return new Measurements(all);
        }
    }

    /** The profile of the most specific of the task's kinds that has been measured. */
    Optional<Profile> find(Task task) {
        if (!profiles.isEmpty()) {
            for (TaskKind kind : TaskKind.of(task)) {
                Profile profile = profiles.get(kind);
                if (profile != null) {
                    return Optional.of(profile);
                }
            }
        }
        return Optional.empty();
    }

    /** A rough profile for a task of an unmeasured kind: the averages of all tasks with as many outputs. */
    Optional<Profile> guess(Task task) {
        return Optional.ofNullable(profiles.get(TaskKind.anyLike(task))).map(Profile::unscaled);
    }
}
