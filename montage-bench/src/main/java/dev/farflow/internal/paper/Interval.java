package dev.farflow.internal.paper;

import java.util.OptionalDouble;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/**
 * A mean with its 95% confidence interval, by Student's t.
 *
 * @param halfWidth absent for a single value
 */
public record Interval(double mean, OptionalDouble halfWidth) {
    static Interval of(double... values) {
        DescriptiveStatistics statistics = new DescriptiveStatistics(values);
        if (values.length < 2) {
            return new Interval(statistics.getMean(), OptionalDouble.empty());
        }
        double t = new TDistribution(values.length - 1).inverseCumulativeProbability(0.975);
        return new Interval(
                statistics.getMean(),
                OptionalDouble.of(t * statistics.getStandardDeviation() / Math.sqrt(values.length)));
    }
}
