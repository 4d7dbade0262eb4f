package dev.farflow.internal.journal;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What an attempt's processes used. A figure is null if it was not measured. */
public record Usage(@Nullable Long cpuMillis, @Nullable Long peakBytes) {
    /** From this column and the next. */
    static Usage read(ResultSet row, int column) throws SQLException {
        return new Usage(number(row, column), number(row, column + 1));
    }

    private static @Nullable Long number(ResultSet row, int column) throws SQLException {
        return row.getObject(column) == null ? null : row.getLong(column);
    }
}
