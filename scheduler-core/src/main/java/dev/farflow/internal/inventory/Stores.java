package dev.farflow.internal.inventory;

import dev.farflow.internal.state.Journal;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The stores that runs have used. */
final class Stores {
    private Stores() {}

    static List<Path> roots(Journal journal, StateFolder state) throws IOException {
        return journal.list("SELECT path FROM stores", row -> state.path().resolve(row.getString(1))).stream()
                .filter(state::owns)
                .toList();
    }
}
