package dev.farflow.internal.sheet;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * A table of text under a header.
 *
 * @param columns the names as written, trimmed; they are distinct, and there is at least one
 */
public record Sheet(List<String> columns, int headerLine, List<Row> rows) {
    /** It has a value for each column, trimmed; the first is not empty, and no other row has it */
    public record Row(int line, List<String> values) {}

    /**
     * Reads a CSV or TSV file.
     *
     * @param shownName what errors call the file
     * @throws BadInputException if the file is unreadable, malformed or ambiguous, or has more than {@code maxRows} rows
     */
    public static Sheet read(Path file, String shownName, long maxRows) {
        try {
            return new SheetReader(SheetText.of(file, shownName), maxRows).read();
        } catch (IOException e) {
            throw unreadable(shownName, e);
        }
    }

    private static BadInputException unreadable(String shownName, IOException cause) {
        Location whole = new Location(shownName, 0);
        if (cause instanceof NoSuchFileException) {
            return new BadInputException(whole, "there is no such file");
        } else if (cause instanceof AccessDeniedException) {
            return new BadInputException(whole, "you have no permission to read this file");
        }
        return new BadInputException(whole, "the file cannot be read: " + cause.getMessage());
    }
}
