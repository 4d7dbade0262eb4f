package dev.farflow.internal.output;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Columns of text. The first few are aligned left, and the rest, which hold figures, right. */
final class Table {
    private final int leftColumns;
    private final List<List<String>> rows = new ArrayList<>();

    Table(int leftColumns, String... headings) {
        this.leftColumns = leftColumns;
        rows.add(List.of(headings));
    }

    void add(Object... cells) {
        rows.add(Arrays.stream(cells).map(String::valueOf).toList());
    }

    @Override
    public String toString() {
        int[] widths = new int[rows.get(0).size()];
        Arrays.setAll(
                widths,
                column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow());
        StringJoiner text = new StringJoiner("\n");
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String padding = " ".repeat(widths[column] - row.get(column).length());
                line.append("  ").append(column < leftColumns ? row.get(column) + padding : padding + row.get(column));
            }
            text.add(line.toString().stripTrailing());
        }
        return text.toString();
    }
}
