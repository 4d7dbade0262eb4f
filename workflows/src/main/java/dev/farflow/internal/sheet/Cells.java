package dev.farflow.internal.sheet;

import java.util.List;

/** A row as it was parsed, with its cells trimmed and its empty ones kept. */
record Cells(int line, List<String> all) {
    List<String> filled() {
        return all.stream().filter(cell -> !cell.isEmpty()).toList();
    }

    /** The number of cells up to the last one that is not empty. */
    int extent() {
        int extent = all.size();
        while (extent > 0 && all.get(extent - 1).isEmpty()) {
            extent--;
        }
        return extent;
    }
}
