package dev.farflow.internal.montage;

import static java.math.RoundingMode.CEILING;

import com.google.common.math.IntMath;

/**
 * How a region is cut up for co-addition.
 *
 * @param side tiles along each axis
 * @param shrink how many of the region's pixels make one of the mosaic's, along each axis
 */
record Tiling(PixelBox region, int side, int shrink) {
    private static final int PAPER_SHRINK = 10;
    private static final int SMALL_REGION_SIDE = 3000;
    private static final int SMALL_MOSAIC_SIDE = 800;
    private static final int MAX_TILE_SIDE = 4096;

    /** Two images a tile up to the paper's 4×4, and from there at most sixteen, which gives its 5×5. */
    static Tiling of(PixelBox region, int images) {
        int longest = Math.max(region.width(), region.height());
        int byImages = Math.max(Math.min(sideFor(images, 2), 4), sideFor(images, 16));
        return new Tiling(
                region,
                Math.max(byImages, IntMath.divide(longest, MAX_TILE_SIDE, CEILING)),
                longest < SMALL_REGION_SIDE ? IntMath.divide(longest, SMALL_MOSAIC_SIDE, CEILING) : PAPER_SHRINK);
    }

    private static int sideFor(int images, double imagesPerTile) {
        return (int) Math.ceil(Math.sqrt(images / imagesPerTile));
    }

    /** Each edge is at a multiple of the shrink factor, so that all shrunken tiles land on one grid. */
    PixelBox tile(int column, int row) {
        int width = IntMath.divide(region.width(), side * shrink, CEILING) * shrink;
        int height = IntMath.divide(region.height(), side * shrink, CEILING) * shrink;
        return new PixelBox(column * width - shrink, row * height - shrink, width + 2 * shrink, height + 2 * shrink);
    }
}
