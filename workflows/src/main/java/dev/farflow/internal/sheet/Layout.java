package dev.farflow.internal.sheet;

import com.google.common.collect.Lists;
import dev.farflow.internal.workflow.BadInputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A sheet's delimiter and the line of its header, as its first rows show them.
 *
 * @param headerLine the rows above this line are titles
 */
record Layout(char delimiter, int headerLine) {
    private static final String DELIMITERS = ",;\t";
    private static final int SAMPLE_ROWS = 100;
    private static final int MAX_TITLES = 5;

    /** Excel's way to name the delimiter. A spreadsheet that saves such a line again pads it. */
    private static final Pattern SEP_LINE = Pattern.compile("\"?sep=([^\"\\w])\"?[,;\t ]*", Pattern.CASE_INSENSITIVE);

    /** The first rows as one delimiter splits them. Only titles, which have one value, precede {@code rows[header]}. */
    private record Reading(char delimiter, List<Cells> rows, int header) {
        Cells names() {
            return rows.get(header);
        }

        boolean hasColumns() {
            return names().filled().size() > 1;
        }

        long fittingRows() {
            int width = names().extent();
            return rows.stream()
                    .skip(header)
                    .filter(row -> row.extent() <= width && row.all().size() >= width)
                    .count();
        }
    }

    private static final Comparator<Reading> BY_FIT = Comparator.comparing(Reading::hasColumns)
            .thenComparingLong(reading -> reading.hasColumns()
                    ? reading.fittingRows()
                    : reading.names().all().size())
            .thenComparingInt(reading -> -reading.names().line());

    static Layout of(SheetText text) throws IOException {
        Matcher declared;
        try (BufferedReader lines = text.open()) {
            String first = lines.readLine();
            declared = SEP_LINE.matcher(first == null ? "" : first);
        }
        List<Reading> readings =
                declared.matches() ? readings(text, declared.group(1), 2) : readings(text, DELIMITERS, 1);
        readings.sort(BY_FIT.reversed());
        Reading best = readings.get(0);
        if (readings.size() > 1 && best.hasColumns() && BY_FIT.compare(best, readings.get(1)) == 0) {
            throw text.error(
                    best.names().line(),
                    "both " + inWords(best.delimiter()) + " and "
                            + inWords(readings.get(1).delimiter())
                            + " split this sheet into columns; name the right one in a first line such as sep=;");
        }
        checkTitles(text, best);
        return new Layout(best.delimiter(), best.names().line());
    }

    /** Returns a reading for each delimiter that gives a row. */
    private static List<Reading> readings(SheetText text, String delimiters, int firstLine) throws IOException {
        List<Reading> readings = new ArrayList<>();
        BadInputException problem = text.error(0, "the sheet is empty; its first row must name the columns");
        for (char delimiter : Lists.charactersOf(delimiters)) {
            List<Cells> rows = new ArrayList<>();
            try (Records records = new Records(text, delimiter)) {
                for (Cells row = records.next(); row != null && rows.size() < SAMPLE_ROWS; row = records.next()) {
                    if (row.line() >= firstLine) {
                        rows.add(row);
                    }
                }
            } catch (BadInputException e) {
                // Quotes look misplaced with the wrong delimiter. With the right one, the full reading finds this
                // again.
                problem = e;
            }
            if (!rows.isEmpty()) {
                readings.add(new Reading(delimiter, rows, headerOf(rows)));
            }
        }
        if (readings.isEmpty()) {
            throw problem;
        }
        return readings;
    }

    /** The header is the first row with several values. If there is none near the top, the sheet has one column. */
    private static int headerOf(List<Cells> rows) {
        int comments = 0;
        while (comments < rows.size() - 1 && isComment(rows.get(comments))) {
            comments++;
        }
        for (int i = comments; i < rows.size() && i <= comments + MAX_TITLES; i++) {
            if (rows.get(i).filled().size() > 1) {
                return i;
            }
        }
        return comments;
    }

    /** A header may start with "#" too, as in "#chrom", but then no space follows. */
    private static boolean isComment(Cells row) {
        List<String> filled = row.filled();
        return filled.size() == 1 && filled.get(0).matches("(?s)#+(\\s.*)?|##.*");
    }

    /** A title looks like the header of a one-column sheet, so it is passed over only if something sets it apart. */
    private static void checkTitles(SheetText text, Reading reading) {
        List<Cells> rows = reading.rows();
        Cells names = reading.names();
        if (reading.header() > 0 && !isComment(rows.get(reading.header() - 1))) {
            Cells above = rows.get(reading.header() - 1);
            boolean setApart = above.line() + 1 < names.line() || above.all().size() >= names.extent();
            boolean named =
                    names.filled().stream().allMatch(name -> name.chars().anyMatch(Character::isLetter));
            if (!setApart || !named) {
                throw text.error(
                        rows.get(0).line(),
                        "this row has one value, but " + inWords(reading.delimiter()) + " split line " + names.line()
                                + " into " + names.extent() + "; if this is a title, remove it; if it is the header,"
                                + " name every column, or put values that have "
                                + inWords(reading.delimiter()) + " in quotes");
            }
        } else if (!reading.hasColumns()
                && rows.size() > reading.header() + 1
                && rows.get(reading.header() + 1).line() > names.line() + 1
                && names.filled().get(0).contains(" ")) {
            throw text.error(
                    names.line(),
                    "this row may be a title or the header of the one column; remove a title, or the empty row"
                            + " below a header");
        }
    }

    static String inWords(char delimiter) {
        return switch (delimiter) {
            case ',' -> "commas";
            case ';' -> "semicolons";
            case '\t' -> "tabs";
            default -> "'" + delimiter + "' signs";
        };
    }
}
