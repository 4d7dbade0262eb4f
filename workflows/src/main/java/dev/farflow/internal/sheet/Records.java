package dev.farflow.internal.sheet;

import com.google.common.base.CharMatcher;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Parses a sheet with a given delimiter, and passes over its empty rows. */
final class Records implements Closeable {
    /** With the no-break and zero-width spaces that come with pasted text. */
    private static final CharMatcher SPACE = CharMatcher.whitespace().or(CharMatcher.anyOf("\u200B\uFEFF"));

    private final SheetText text;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;

    Records(SheetText text, char delimiter) throws IOException {
        this.text = text;
        // Empty lines are parsed too: otherwise a row's first line could not be told.
        parser = CSVFormat.RFC4180
                .builder()
                .setDelimiter(delimiter)
                .setIgnoreSurroundingSpaces(true)
                .get()
                .parse(text.open());
        records = parser.iterator();
    }

    /** Returns the next row that has a value, or null at the end. */
    @Nullable
    Cells next() throws IOException {
        while (true) {
            int line = (int) parser.getCurrentLineNumber() + 1;
            if (!hasNext(line)) {
                return null;
            }
            Cells cells = clean(records.next(), line);
            if (cells.extent() > 0) {
                return cells;
            }
        }
    }

    private boolean hasNext(int line) throws IOException {
        try {
            return records.hasNext();
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof CSVException) {
                throw text.error(
                        line,
                        "a quoted value in this row is not closed, or text follows its closing quote;"
                                + " write a quote within a value twice, as in \"5\"\" disk\"");
            }
            throw new IOException(e.getMessage(), e);
        }
    }

    private Cells clean(CSVRecord record, int line) {
        List<String> cells = new ArrayList<>(record.size());
        for (String cell : record.values()) {
            text.check(cell, line);
            cells.add(SPACE.trimFrom(cell).replace("\r\n", "\n").replace('\r', '\n'));
        }
        return new Cells(line, cells);
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
