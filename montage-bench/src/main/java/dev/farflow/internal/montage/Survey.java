package dev.farflow.internal.montage;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.montage.MosaicLayout.Image;
import dev.farflow.internal.montage.MosaicLayout.Overlap;
import dev.farflow.internal.montage.MosaicLayout.Tile;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Works out a mosaic's layout from headers alone, with Montage's own geometry programs. */
final class Survey {
    private static final int MAX_OVERLAPS = 200_000;

    private final Workbench bench;
    private final Map<String, Image> imagesByStandIn = new LinkedHashMap<>();

    private Survey(Workbench bench) {
        this.bench = bench;
    }

    static MosaicLayout layOut(List<? extends Exposure> exposures, @Nullable Path header) throws IOException {
        try (Workbench bench = new Workbench()) {
            return new Survey(bench).run(exposures, header);
        } catch (Workbench.Refusal e) {
            throw new BadInputException(
                    (header == null ? "Montage cannot lay out these images. " : header + ": ") + e.getMessage());
        }
    }

    private MosaicLayout run(List<? extends Exposure> exposures, @Nullable Path header) throws IOException {
        Catalogue catalogue = Catalogue.of(exposures, bench);
        Region region = header == null ? regionAroundAll() : Region.read(header, header.toString());
        Files.writeString(bench.file("region.hdr"), region.text());
        bench.run("mHdrCheck", "region.hdr");
        findImages(catalogue, region);
        if (imagesByStandIn.isEmpty()) {
            throw new BadInputException(
                    new Location(header == null ? "the region around the images" : header.toString(), 0),
                    "none of the " + exposures.size() + " images covers this region; check CRVAL1 and CRVAL2,"
                            + " or leave out --header");
        }
        Tiling tiling = Tiling.of(region.bounds(), imagesByStandIn.size());
        return new MosaicLayout(
                region,
                tiling.shrink(),
                catalogue.hdu(),
                List.copyOf(imagesByStandIn.values()),
                findOverlaps(),
                findTiles(region, tiling));
    }

    private Region regionAroundAll() throws IOException {
        bench.run("mMakeHdr", Catalogue.TABLE, "around.hdr");
        try {
            return Region.read(bench.file("around.hdr"), "the region around them");
        } catch (BadInputException e) {
            throw new BadInputException(
                    "The images lie too far apart; choose a part with --header (" + e.getMessage() + ")");
        }
    }

    private void findImages(Catalogue catalogue, Region region) throws IOException {
        bench.run("mCoverageCheck", Catalogue.TABLE, "images.tbl", "-header", "region.hdr");
        if (bench.rows("images.tbl").isEmpty()) {
            return;
        }
        bench.run("mDAGTbls", "images.tbl", "region.hdr", "predicted.tbl", "projected.tbl", "corrected.tbl");
        for (List<String> row : bench.rows("predicted.tbl")) {
            // cntr ctype1 ctype2 naxis1 naxis2 crval1 crval2 crpix1 crpix2 ...
            PixelBox footprint = new PixelBox(
                    (int) Math.round(region.number("CRPIX1") - Double.parseDouble(row.get(7))),
                    (int) Math.round(region.number("CRPIX2") - Double.parseDouble(row.get(8))),
                    Integer.parseInt(row.get(3)),
                    Integer.parseInt(row.get(4)));
            String standIn = Catalogue.standInOf(row);
            Catalogue.Entry entry = requireNonNull(catalogue.entries().get(standIn));
            imagesByStandIn.put(
                    standIn,
                    new Image(
                            imagesByStandIn.size() + 1,
                            entry.exposure(),
                            entry.pixels(),
                            footprint.intersect(region.bounds())));
        }
    }

    private List<Overlap> findOverlaps() throws IOException {
        bench.run("mOverlaps", "images.tbl", "pairs.tbl");
        List<Overlap> overlaps = new ArrayList<>();
        for (List<String> row : bench.rows("pairs.tbl")) {
            // cntr1 cntr2 plus minus diff
            Image plus = imagesByStandIn.get(Catalogue.standInOf(row.subList(0, 3)));
            Image minus = imagesByStandIn.get(Catalogue.standInOf(row.subList(0, 4)));
            if (plus != null && minus != null) {
                overlaps.add(new Overlap(plus, minus));
            }
        }
        if (overlaps.size() > MAX_OVERLAPS) {
            throw new BadInputException(overlaps.size() + " pairs of images overlap, and the limit is " + MAX_OVERLAPS
                    + "; use fewer images of each field");
        }
        return overlaps;
    }

    private List<Tile> findTiles(Region region, Tiling tiling) throws IOException {
        List<Tile> tiles = new ArrayList<>();
        for (int row = 0; row < tiling.side(); row++) {
            for (int column = 0; column < tiling.side(); column++) {
                PixelBox box = tiling.tile(column, row);
                Files.writeString(bench.file("tile.hdr"), region.crop(box).text());
                bench.run("mCoverageCheck", "images.tbl", "tile.tbl", "-header", "tile.hdr");
                List<Image> images = bench.rows("tile.tbl").stream()
                        .map(Catalogue::standInOf)
                        .map(imagesByStandIn::get)
                        .filter(Objects::nonNull)
                        .toList();
                if (!images.isEmpty()) {
                    tiles.add(new Tile(column, row, box, images));
                }
            }
        }
        return tiles;
    }
}
