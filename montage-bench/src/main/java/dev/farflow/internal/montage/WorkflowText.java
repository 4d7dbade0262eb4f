package dev.farflow.internal.montage;

import dev.farflow.internal.montage.MosaicLayout.Image;
import dev.farflow.internal.montage.MosaicLayout.Overlap;
import dev.farflow.internal.montage.MosaicLayout.Tile;
import java.util.Locale;
import java.util.stream.Collectors;

/** The workflow file of a layout. It holds only names that are made here, so nothing in it needs escaping. */
final class WorkflowText {
    static final String MOSAIC = "mosaic.fits";

    // Seconds, from a run of 100 synthetic images on one slot of an AMD EPYC.
    private static final double START = 0.02;
    private static final double PROJECT_PER_PIXEL = 360e-9;
    private static final double DIFF_PER_PIXEL = 350e-9;
    private static final double FIT_PER_PIXEL = 260e-9;
    private static final double CONCAT_PER_PAIR = 0.009;
    private static final double MODEL_PER_PAIR = 0.0007;
    private static final double CORRECT_PER_PIXEL = 215e-9;
    private static final double ADD_PER_PIXEL = 63e-9;
    private static final double SHRINK_PER_PIXEL = 6e-9;
    private static final double ADD_START = 0.14;
    private static final double MODEL_START = 0.15;

    private static final int FITS_BLOCK = 2880;

    private final MosaicLayout layout;
    private final StringBuilder text = new StringBuilder();

    private WorkflowText(MosaicLayout layout) {
        this.layout = layout;
    }

    static String of(String name, MosaicLayout layout) {
        WorkflowText workflow = new WorkflowText(layout);
        workflow.heading(name);
        workflow.project();
        layout.overlaps().forEach(workflow::diff);
        if (!layout.overlaps().isEmpty()) {
            workflow.fit();
        }
        workflow.concatAndModel();
        workflow.background();
        layout.tiles().forEach(workflow::add);
        workflow.shrinkAndMosaic();
        return workflow.text.toString();
    }

    private void heading(String name) {
        text.append(String.format(
                Locale.ROOT,
                """
                # A Montage mosaic: %d images, %d overlaps, %d tiles. `farflow bench montage` writes this file.
                # inputs/steps.sh holds the Montage commands, and inputs/names.tsv the images' original names.
                name: %s
                results: [%s, corrections.tbl, corrections.tsv]
                tasks:
                """,
                layout.images().size(),
                layout.overlaps().size(),
                layout.tiles().size(),
                name,
                MOSAIC));
    }

    private void project() {
        double rawPixels = layout.images().stream().collect(Collectors.averagingLong(Image::rawPixels));
        task(
                """
                project:
                  foreach: inputs/raw/$image.fits
                  inputs: [inputs/raw/$image.fits, inputs/region.hdr]
                  outputs: [projected/$image.fits, "projected/${image}_area.fits"]
                """,
                "project \"$input\" \"$output\" inputs/region.hdr " + layout.hdu(),
                rawPixels * PROJECT_PER_PIXEL,
                fitsSize(meanFootprint()));
    }

    private void diff(Overlap pair) {
        task(
                """
                diff-%1$s:
                  kind: diff
                  inputs: [%2$s, %3$s, inputs/region.hdr]
                  outputs: [diffs/%1$s/diff.fits, diffs/%1$s/diff_area.fits]
                """.formatted(pair.id(), withArea("projected", pair.plus()), withArea("projected", pair.minus())),
                "difference \"$input\" \"${inputs[2]}\" \"$output\" inputs/region.hdr",
                pair.pixels() * DIFF_PER_PIXEL,
                fitsSize((double) pair.pixels()));
    }

    private void fit() {
        task(
                """
                fit:
                  foreach: diffs/$pair/diff.fits
                  inputs: [diffs/$pair/diff.fits]
                  outputs: [fits/$pair.txt]
                """,
                "fit_plane \"$input\" \"$output\"",
                layout.overlaps().stream().collect(Collectors.averagingLong(Overlap::pixels)) * FIT_PER_PIXEL,
                "300B");
    }

    private void concatAndModel() {
        int pairs = layout.overlaps().size();
        int images = layout.images().size();
        task(
                """
                concat:
                  inputs: [inputs/pairs.tbl%s]
                  outputs: [fits.tbl]
                """.formatted(pairs == 0 ? "" : ", fits/*.txt"),
                "concat_fits \"$input\" fits \"$output\"",
                pairs * CONCAT_PER_PAIR,
                (pairs + 1) * 230 + "B");
        task(
                """
                model:
                  inputs: [fits.tbl, inputs/projections.tbl, inputs/names.tsv]
                  outputs: [corrections.tbl, corrections.tsv]
                """,
                "model_background inputs/projections.tbl fits.tbl corrections.tbl"
                        + "; name_corrections corrections.tbl inputs/names.tsv corrections.tsv",
                MODEL_START + pairs * MODEL_PER_PAIR,
                "[" + (images + 1) * 56 + "B, " + (images + 1) * 75 + "B]");
    }

    private void background() {
        task(
                """
                background:
                  foreach: inputs/raw/$image.fits
                  inputs: [projected/$image.fits, "projected/${image}_area.fits", inputs/projections.tbl, corrections.tbl]
                  outputs: [corrected/$image.fits, "corrected/${image}_area.fits"]
                """,
                "correct \"$input\" \"$output\" inputs/projections.tbl corrections.tbl \"$image\"",
                meanFootprint() * CORRECT_PER_PIXEL,
                fitsSize(meanFootprint()));
    }

    private void add(Tile tile) {
        String images = tile.images().stream()
                .map(image -> withArea("corrected", image))
                .collect(Collectors.joining(", "));
        task(
                """
                add-%1$s:
                  kind: add
                  inputs: [inputs/tiles/%1$s.hdr, %2$s]
                  outputs: [tiles/%1$s/tile.fits, tiles/%1$s/tile_area.fits]
                """.formatted(tile.id(), images),
                "coadd -e \"$input\" \"$output\" \"${inputs[@]:1}\"",
                ADD_START + tile.box().pixels() * ADD_PER_PIXEL,
                fitsSize((double) tile.box().pixels()));
    }

    private void shrinkAndMosaic() {
        PixelBox tile = layout.tiles().get(0).box();
        int columns = tile.width() / layout.shrink();
        int rows = tile.height() / layout.shrink() - 1;
        double mosaicPixels =
                (double) layout.region().shrink(layout.shrink()).bounds().pixels();
        task(
                """
                shrink:
                  foreach: tiles/$tile/tile.fits
                  inputs: [tiles/$tile/tile.fits]
                  outputs: [shrunk/$tile.fits]
                """,
                "shrink \"$input\" \"$output\" " + layout.shrink() + " " + columns + " " + rows,
                START + tile.pixels() * SHRINK_PER_PIXEL,
                fitsSize((double) columns * rows));
        task(
                """
                mosaic:
                  inputs: [inputs/mosaic.hdr, shrunk/*.fits]
                  outputs: [%s, mosaic_area.fits]
                """.formatted(MOSAIC),
                "coadd '-n -e' \"$input\" \"$output\" \"${inputs[@]:1}\""
                        + "; [[ -s $output ]] || fail 'No image has a pixel in the region'",
                ADD_START + mosaicPixels * ADD_PER_PIXEL,
                fitsSize(mosaicPixels));
    }

    private void task(String files, String command, double seconds, String size) {
        String rest = String.format(Locale.ROOT, """
                files: [inputs/steps.sh]
                run: source inputs/steps.sh; %s
                estimate: {time: %dms, size: %s}
                repeatable: true
                """, command, Math.round((START + seconds) * 1000), size);
        text.append('\n').append(files.indent(2)).append(rest.indent(4));
    }

    private double meanFootprint() {
        return layout.images().stream()
                .collect(Collectors.averagingLong(image -> image.footprint().pixels()));
    }

    private static String withArea(String folder, Image image) {
        return "%1$s/%2$s.fits, %1$s/%2$s_area.fits".formatted(folder, image.id());
    }

    private static String fitsSize(double pixels) {
        return (1 + (long) Math.ceil(pixels * Double.BYTES / FITS_BLOCK)) * FITS_BLOCK + "B";
    }
}
