package dev.farflow.internal.montage;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * A sky of stars and a few galaxies that is never held whole: each cell's sources follow from the seed and the cell,
 * so any two images that see a cell agree on it.
 */
record StarField(long seed) {
    /** Degrees beyond which no source's light reaches. */
    static final double REACH = 0.06;

    private static final double CELL_DEGREES = 0.05;
    private static final int MEAN_SOURCES_PER_CELL = 8;
    private static final double GALAXY_SHARE = 0.003;
    private static final double SEEING_ARCSEC = 1.3;

    /** A round Gaussian at a position in degrees. */
    record Source(double ra, double dec, double peak, double sigmaArcsec) {}

    /** At least the sources within the given distances, in degrees, of a point. */
    List<Source> around(double ra, double dec, double raDistance, double decDistance) {
        List<Source> sources = new ArrayList<>();
        for (long column = cell(ra - raDistance); column <= cell(ra + raDistance); column++) {
            for (long row = cell(dec - decDistance); row <= cell(dec + decDistance); row++) {
                addCell(column, row, sources);
            }
        }
        return sources;
    }

    private void addCell(long column, long row, List<Source> sources) {
        SplittableRandom random = new SplittableRandom(new SplittableRandom(seed).nextLong() + (column << 32) + row);
        for (int left = random.nextInt(2 * MEAN_SOURCES_PER_CELL + 1); left > 0; left--) {
            double ra = (column + random.nextDouble()) * CELL_DEGREES;
            double dec = (row + random.nextDouble()) * CELL_DEGREES;
            if (random.nextDouble() < GALAXY_SHARE) {
                sources.add(new Source(ra, dec, random.nextDouble(0.5, 4), random.nextDouble(8, 35)));
            } else {
                // A power law: ten times brighter is ten times rarer.
                sources.add(new Source(ra, dec, 2 / random.nextDouble(0.0005, 1), SEEING_ARCSEC));
            }
        }
    }

    private static long cell(double degrees) {
        return (long) Math.floor(degrees / CELL_DEGREES);
    }
}
