package dev.farflow.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.util.List;

/** Creates the tables of {@code schema.sql}, and upgrades the journals of earlier releases to them. */
final class Schema {
    static final int FORMAT = 6;

    /** Later formats have only added tables, and columns that may be null or have a default. */
    private static final int FIRST_WITH_PRESENT_TABLES = 4;

    /** "Flow" in ASCII. */
    private static final int APPLICATION_ID = 0x466c6f77;

    private Schema() {}

    /**
     * The journal's format, or 0 for an empty file.
     *
     * @throws BadInputException if it is newer than this program, or is no journal
     */
    static long formatOf(Database database) throws IOException {
        long format = database.number("PRAGMA user_version");
        boolean empty = format == 0 && database.number("SELECT count(*) FROM sqlite_schema") == 0;
        if (!empty && database.number("PRAGMA application_id") != APPLICATION_ID) {
            throw database.damaged("it is not a Farflow journal");
        } else if (format > FORMAT) {
            throw new BadInputException(database.file() + " has format " + format + ", and this Farflow reads up to "
                    + FORMAT + "; use a newer Farflow, or another folder with --state");
        }
        return format;
    }

    /** Brings an empty or older journal to the present format. To be run in one transaction. */
    static void upgrade(Database database) throws IOException {
        long format = formatOf(database);
        if (format == FORMAT) {
            return;
        }
        for (String index : names(database, "index", "*")) {
            database.execute("DROP INDEX " + index);
        }
        for (String table : names(database, "table", "*")) {
            database.execute("ALTER TABLE " + table + " RENAME TO old_" + table);
        }
        database.execute(script("schema.sql"));
        if (format >= FIRST_WITH_PRESENT_TABLES) {
            for (String table : names(database, "table", "old_*")) {
                String columns = String.join(", ", database.texts("SELECT name FROM pragma_table_info(?)", table));
                database.execute("INSERT INTO " + table.substring("old_".length()) + " (" + columns + ") SELECT * FROM "
                        + table);
            }
        } else if (format > 0) {
            database.execute(script("upgrade.sql"));
            OldFingerprints.convertIngredients(database);
        }
        for (String table : names(database, "table", "old_*")) {
            database.execute("DROP TABLE " + table);
        }
        database.execute("PRAGMA application_id = " + APPLICATION_ID + "; PRAGMA user_version = " + FORMAT);
    }

    private static List<String> names(Database database, String type, String pattern) throws IOException {
        return database.texts(
                "SELECT name FROM sqlite_schema WHERE type = ? AND name GLOB ? AND name NOT GLOB 'sqlite_*'",
                type,
                pattern);
    }

    private static String script(String name) throws IOException {
        return Resources.toString(Resources.getResource(Schema.class, name), UTF_8);
    }
}
