package dev.farflow.internal.plan;

import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The measured time and output sizes of one {@link TaskKind}, each as a function of the input size.
 *
 * @param fits the time at speed 1, and then the size of each output
 */
public record Profile(List<LinearFit> fits) {
    /** A cap on extrapolated sizes. They multiply from task to task, and could overflow the planner's sums. */
    private static final double MOST_EXTRAPOLATED_BYTES = 1e12;

    /** One task's measurements. */
    public static Profile of(long inputBytes, double seconds, long... outputBytes) {
        return new Profile(DoubleStream.concat(
                        DoubleStream.of(seconds), Arrays.stream(outputBytes).asDoubleStream())
                .mapToObj(value -> LinearFit.of((double) inputBytes, value))
                .toList());
    }

    /** How many measured tasks the profile represents. */
    public double count() {
        return fits.get(0).count();
    }

    public double meanSeconds() {
        return fits.get(0).mean();
    }

    public double seconds(double inputBytes) {
        return fits.get(0).at(inputBytes);
    }

    public long bytes(int output, double inputBytes) {
        LinearFit fit = fits.get(1 + output);
        return Math.round(Math.min(fit.at(inputBytes), Math.max(fit.mean(), MOST_EXTRAPOLATED_BYTES)));
    }

    /** A profile that predicts the averages, whatever the input size. */
    Profile unscaled() {
        return new Profile(fits.stream().map(fit -> LinearFit.of(0, fit.mean())).toList());
    }

    Profile combine(Profile other, BinaryOperator<LinearFit> how) {
        return new Profile(IntStream.range(0, fits.size())
                .mapToObj(i -> how.apply(fits.get(i), other.fits.get(i)))
                .toList());
    }
}
