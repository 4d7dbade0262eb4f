package dev.farflow.internal.sheet;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads the header, and checks each row against it. */
final class SheetReader {
    private static final int MAX_SHOWN = 60;

    private final SheetText text;
    private final long maxRows;
    private final Map<String, Integer> linesByName = new HashMap<>();

    SheetReader(SheetText text, long maxRows) {
        this.text = text;
        this.maxRows = maxRows;
    }

    Sheet read() throws IOException {
        Layout layout = Layout.of(text);
        checkLength(layout);
        try (Records records = new Records(text, layout.delimiter())) {
            Cells header = skipToHeader(records, layout);
            List<String> columns = columnsOf(header);
            List<Sheet.Row> rows = new ArrayList<>();
            for (Cells cells = records.next(); cells != null; cells = records.next()) {
                Sheet.Row row = new Sheet.Row(cells.line(), valuesOf(cells, header, layout.delimiter()));
                checkName(row, columns);
                rows.add(row);
            }
            return new Sheet(columns, header.line(), Collections.unmodifiableList(rows));
        }
    }

    /** Counts first, so that a sheet with too many rows is refused before they fill the memory. */
    private void checkLength(Layout layout) throws IOException {
        // A row takes two bytes at least.
        if (text.bytes() / 2 <= maxRows) {
            return;
        }
        try (Records records = new Records(text, layout.delimiter())) {
            skipToHeader(records, layout);
            long count = 0;
            for (Cells cells = records.next(); cells != null; cells = records.next()) {
                if (++count > maxRows) {
                    throw text.error(
                            cells.line(),
                            String.format(Locale.ROOT, "the sheet passes the limit of %,d rows", maxRows));
                }
            }
        }
    }

    private static Cells skipToHeader(Records records, Layout layout) throws IOException {
        Cells row;
        do {
            row = requireNonNull(records.next());
        } while (row.line() < layout.headerLine());
        return row;
    }

    private List<String> columnsOf(Cells header) {
        List<String> columns = header.filled();
        Set<String> seen = new HashSet<>();
        for (String column : columns) {
            if (!seen.add(column)) {
                throw text.error(header.line(), "two columns are named " + quote(column) + "; rename one");
            }
        }
        if (columns.size() == 1 && columns.get(0).contains("|")) {
            throw text.error(header.line(), "if '|' separates the columns, say so in a first line: sep=|");
        }
        return columns;
    }

    /** Leaves out the columns that have no name, which must be empty. */
    private List<String> valuesOf(Cells row, Cells header, char delimiter) {
        int width = header.extent();
        if (row.extent() > width || row.all().size() < width) {
            String advice = row.extent() > width
                    ? "name every column, and put a value that has " + Layout.inWords(delimiter) + " in quotes"
                    : "keep the " + Layout.inWords(delimiter) + " of empty values, and remove notes and totals";
            int count = Math.max(row.extent(), Math.min(row.all().size(), width));
            throw text.error(
                    row.line(),
                    "this row has " + count + (count == 1 ? " value" : " values") + ", but the header in line "
                            + header.line() + " has " + width + "; " + advice + ". If line " + header.line()
                            + " is a title, remove it");
        }
        List<String> values = new ArrayList<>(width);
        for (int i = 0; i < width; i++) {
            String value = row.all().get(i);
            if (!header.all().get(i).isEmpty()) {
                values.add(value);
            } else if (!value.isEmpty()) {
                throw text.error(
                        header.line(),
                        "column " + (i + 1) + " has no name, but holds " + quote(value) + " in line " + row.line()
                                + "; name it or remove it");
            }
        }
        return List.copyOf(values);
    }

    private void checkName(Sheet.Row row, List<String> columns) {
        String name = row.values().get(0);
        if (row.values().equals(columns)) {
            throw text.error(row.line(), "this row repeats the header; remove it");
        } else if (name.isEmpty()) {
            throw text.error(
                    row.line(), "this row has no " + quote(columns.get(0)) + ", and the first column names the task");
        } else if (name.contains("\n")) {
            throw text.error(row.line(), "the first value names the task, and cannot have a line break");
        } else if (name.startsWith("#")) {
            throw text.error(row.line(), "this row starts with '#', but rows cannot be commented out; remove it");
        }
        Integer earlier = linesByName.putIfAbsent(name, row.line());
        if (earlier != null) {
            throw text.error(
                    row.line(),
                    quote(name) + " is also in line " + earlier + "; the first column names the task,"
                            + " so put a column first whose values all differ");
        }
    }

    private static String quote(String value) {
        return "'" + Ascii.truncate(value, MAX_SHOWN, "...") + "'";
    }
}
