package dev.farflow.internal.montage;

import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import dev.farflow.internal.montage.MosaicLayout.Image;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The tables that the workflow's tasks read. Montage finds a column by the position of the bars above it. */
final class InputTables {
    private static final Escaper TSV = Escapers.builder()
            .addEscape('\\', "\\\\")
            .addEscape('\t', "\\t")
            .addEscape('\n', "\\n")
            .addEscape('\r', "\\r")
            .build();

    private InputTables() {}

    /** Where each projection is predicted to lie, for mBgModel and mBackground. */
    static String projections(MosaicLayout layout) {
        return table(
                "|  cntr | naxis1| naxis2|    crpix1   |    crpix2   | fname                |",
                layout.images(),
                image -> {
                    PixelBox box = image.footprint();
                    return String.format(
                            Locale.ROOT,
                            " %7d %7d %7d %13.2f %13.2f %-22s ",
                            image.number(),
                            box.width(),
                            box.height(),
                            layout.region().number("CRPIX1") - box.x(),
                            layout.region().number("CRPIX2") - box.y(),
                            "projected/" + image.id() + ".fits");
                });
    }

    /** Each overlapping pair and the file of its fit, for mConcatFit. */
    static String pairs(MosaicLayout layout) {
        return table(
                "| cntr1 | cntr2 | stat               |",
                layout.overlaps(),
                pair -> String.format(
                        Locale.ROOT,
                        " %7d %7d %s.txt",
                        pair.plus().number(),
                        pair.minus().number(),
                        pair.id()));
    }

    static String names(List<Image> images) {
        return table(
                "id\timage",
                images,
                image -> image.number() + "\t" + TSV.escape(image.exposure().name()));
    }

    private static <T> String table(String heading, List<T> rows, Function<T, String> format) {
        return rows.stream().map(row -> format.apply(row) + "\n").collect(Collectors.joining("", heading + "\n", ""));
    }
}
