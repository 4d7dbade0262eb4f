package dev.farflow.internal.replay;

import dev.farflow.internal.workflow.BadInputException;

/** The factors by which a replay multiplies each recorded time and size. */
public record Scale(double time, double size) {
    public Scale {
        check("--time-scale", time);
        check("--size-scale", size);
    }

    private static void check(String option, double factor) {
        if (factor < 0 || !Double.isFinite(factor)) {
            throw new BadInputException(option + " must be a factor of 0 or more, such as 0.01, not " + factor);
        }
    }

    long bytes(long recorded) {
        return Math.round(recorded * size);
    }
}
