package dev.farflow.internal.montage;

import java.util.List;
import java.util.Locale;

/**
 * Everything that the workflow's shape depends on.
 *
 * @param hdu which unit of each FITS file holds its image
 */
record MosaicLayout(Region region, int shrink, int hdu, List<Image> images, List<Overlap> overlaps, List<Tile> tiles) {
    /**
     * An exposure that touches the region.
     *
     * @param number from 1; Montage's tables know the image by it
     * @param footprint what its projection is predicted to cover
     */
    record Image(int number, Exposure exposure, long rawPixels, PixelBox footprint) {
        String id() {
            return id(number);
        }

        static String id(int number) {
            return String.format(Locale.ROOT, "%04d", number);
        }
    }

    record Overlap(Image plus, Image minus) {
        String id() {
            return plus.id() + "-" + minus.id();
        }

        long pixels() {
            return plus.footprint().intersect(minus.footprint()).pixels();
        }
    }

    record Tile(int column, int row, PixelBox box, List<Image> images) {
        String id() {
            return column + "-" + row;
        }
    }
}
