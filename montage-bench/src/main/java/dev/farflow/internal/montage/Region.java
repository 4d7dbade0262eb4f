package dev.farflow.internal.montage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A grid of pixels on the sky, as a Montage header template gives it.
 *
 * @param cards each keyword's value as written, in order
 */
record Region(Map<String, String> cards) {
    static final int MAX_SIDE = 100_000;

    private static final int MAX_FILE_BYTES = 30_000;
    private static final Pattern CARD =
            Pattern.compile("([A-Za-z0-9_-]{1,8})\\s*=\\s*('(?:[^']|'')*'|[^/']*?)\\s*(/.*)?");
    private static final Pattern REMARK = Pattern.compile("|(COMMENT|HISTORY|CONTINUE|HIERARCH)\\b.*");
    private static final Pattern SCALE = Pattern.compile("CDELT[12]|CD[12]_[12]");
    private static final Pattern NUMERIC = Pattern.compile("(CRVAL|CRPIX|CROTA|CDELT|CD[12]_|PC[12]_)[12]");
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eEdD][-+]?\\d{1,2})?");
    private static final List<String> REQUIRED =
            List.of("NAXIS1", "NAXIS2", "CTYPE1", "CTYPE2", "CRVAL1", "CRVAL2", "CRPIX1", "CRPIX2");

    /** Reads a template, which error messages call by {@code name}. */
    static Region read(Path file, String name) throws IOException {
        Location whole = new Location(name, 0);
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new BadInputException(whole, "not a readable file");
        }
        if (Files.size(file) > MAX_FILE_BYTES) {
            throw new BadInputException(whole, "too large for a header template; mGetHdr makes one from an image");
        }
        List<String> lines = new String(Files.readAllBytes(file), UTF_8)
                .replace("\uFEFF", "")
                .lines()
                .map(String::strip)
                .takeWhile(line -> !line.equals("END"))
                .toList();
        Map<String, String> cards = new LinkedHashMap<>();
        cards.put("SIMPLE", "T");
        cards.put("BITPIX", "-64");
        cards.put("NAXIS", "2");
        cards.put("NAXIS1", "");
        cards.put("NAXIS2", "");
        for (int i = 0; i < lines.size(); i++) {
            if (!REMARK.matcher(lines.get(i)).matches()) {
                addCard(cards, lines.get(i), new Location(name, i + 1));
            }
        }
        for (String keyword : REQUIRED) {
            if (cards.getOrDefault(keyword, "").isEmpty()) {
                throw new BadInputException(whole, "has no " + keyword + "; a header template needs " + REQUIRED);
            }
        }
        Region region = new Region(cards);
        if (region.number("CDELT1") * region.number("CDELT2") == 0
                && region.number("CD1_1") * region.number("CD2_2") - region.number("CD1_2") * region.number("CD2_1")
                        == 0) {
            throw new BadInputException(whole, "gives no pixel size; add CDELT1 and CDELT2, or a CD matrix");
        }
        return region;
    }

    private static void addCard(Map<String, String> cards, String line, Location place) {
        Matcher card = CARD.matcher(line);
        if (!card.matches() || card.group(2).length() > 70) {
            throw new BadInputException(place, "expected one header card a line, such as NAXIS1 = 2000");
        }
        String keyword = card.group(1).toUpperCase(Locale.ROOT);
        String value = card.group(2);
        if (NUMERIC.matcher(keyword).matches() && !NUMBER.matcher(value).matches()) {
            throw new BadInputException(place, keyword + " must be a number, not " + value);
        }
        if (keyword.matches("NAXIS[12]") && !isSide(value)) {
            throw new BadInputException(place, keyword + " must be from 1 to " + MAX_SIDE + " pixels, not " + value);
        }
        // How a template's own image was stored says nothing about the mosaic, which is a plane of doubles.
        if (!keyword.matches("SIMPLE|BITPIX|NAXIS[3-9]?|BSCALE|BZERO|BLANK")) {
            cards.put(keyword, value);
        }
    }

    private static boolean isSide(String value) {
        return value.matches("0*[1-9]\\d{0,8}") && Integer.parseInt(value) <= MAX_SIDE;
    }

    /** A keyword's value, or zero if it is absent. */
    double number(String keyword) {
        return Double.parseDouble(cards.getOrDefault(keyword, "0").replaceAll("[dD]", "E"));
    }

    PixelBox bounds() {
        return new PixelBox(0, 0, (int) number("NAXIS1"), (int) number("NAXIS2"));
    }

    /** A part of the same grid, which may reach past this one's edges. */
    Region crop(PixelBox box) {
        return new Region(cardsWith(box.width(), box.height(), number("CRPIX1") - box.x(), number("CRPIX2") - box.y()));
    }

    /** The grid whose pixels are blocks of this one's, as mShrink makes it. */
    Region shrink(int factor) {
        Map<String, String> shrunk = cardsWith(
                (bounds().width() + factor - 1) / factor,
                (bounds().height() + factor - 1) / factor,
                (number("CRPIX1") - 0.5) / factor + 0.5,
                (number("CRPIX2") - 0.5) / factor + 0.5);
        shrunk.replaceAll(
                (keyword, value) -> SCALE.matcher(keyword).matches() ? real(number(keyword) * factor) : value);
        return new Region(shrunk);
    }

    Region with(String keyword, String value) {
        Map<String, String> changed = new LinkedHashMap<>(cards);
        changed.put(keyword, value);
        return new Region(changed);
    }

    String text() {
        StringBuilder text = new StringBuilder();
        cards.forEach((keyword, value) ->
                text.append(String.format("%-8s= %s", keyword, value)).append('\n'));
        return text.append("END\n").toString();
    }

    private Map<String, String> cardsWith(int width, int height, double referenceX, double referenceY) {
        Map<String, String> changed = new LinkedHashMap<>(cards);
        changed.put("NAXIS1", Integer.toString(width));
        changed.put("NAXIS2", Integer.toString(height));
        changed.put("CRPIX1", real(referenceX));
        changed.put("CRPIX2", real(referenceY));
        return changed;
    }

    private static String real(double value) {
        return BigDecimal.valueOf(value).toPlainString();
    }
}
