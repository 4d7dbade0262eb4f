package dev.farflow.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.workflow.Task;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What runs have measured of a workflow's tasks. */
public record Measurements(Map<Kin, Profile> profiles) {
    public static final Measurements NONE = new Measurements(Map.of());

    /** Gathers one run's measurements on top of those of earlier runs. */
    public static final class Collector {
        private final Measurements earlier;
        private final Map<Kin, Profile> fresh = new HashMap<>();

        public Collector(Measurements earlier) {
            this.earlier = earlier;
        }

        public void add(Task task, Profile measured) {
            Kin.of(task).forEach(kin -> add(kin, measured));
            add(Kin.anyLike(task), measured);
        }

        private void add(Kin kin, Profile measured) {
            fresh.merge(kin, measured, (sum, one) -> sum.combine(one, Trend::plus));
        }

        /** All that is known of some kin of which this run has measured a task. */
        public Profile profile(Kin kin) {
            Profile newer = requireNonNull(fresh.get(kin));
            Profile older = earlier.profiles.get(kin);
            return older == null ? newer : older.combine(newer, Trend::updatedBy);
        }

        public Measurements all() {
            Map<Kin, Profile> all = new HashMap<>(earlier.profiles);
            fresh.keySet().forEach(kin -> all.put(kin, profile(kin)));
            return new Measurements(all);
        }
    }

    /** The profile of the task's nearest kin that has one. */
    Optional<Profile> find(Task task) {
        return profiles.isEmpty()
                ? Optional.empty()
                : Kin.of(task).stream()
                        .map(profiles::get)
                        .filter(Objects::nonNull)
                        .findFirst();
    }

    /** For a task without measured kin, the workflow's other tasks give at least the scale. */
    Optional<Profile> guess(Task task) {
        return Optional.ofNullable(profiles.get(Kin.anyLike(task))).map(Profile::unscaled);
    }
}
