package dev.farflow.internal.sheet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;

/** A sheet's file as characters: UTF-8, or UTF-16 if a byte order mark says so. */
record SheetText(Path file, String shownName, long bytes, Charset charset) {
    private static final long MAX_BYTES = 1_000_000_000;
    private static final int SAMPLE_BYTES = 4096;
    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final char UNDECODABLE = '\uFFFD';
    private static final String SAVE_AS = "save the sheet as \"CSV UTF-8\"";

    static SheetText of(Path file, String shownName) throws IOException {
        Location whole = new Location(shownName, 0);
        long bytes = Files.size(file);
        if (Files.isDirectory(file)) {
            throw new BadInputException(whole, "this is a folder; name a CSV or TSV file");
        } else if (bytes > MAX_BYTES) {
            throw new BadInputException(whole, "the sheet is larger than the limit of 1 GB");
        }
        String start;
        try (InputStream in = Files.newInputStream(file)) {
            start = new String(in.readNBytes(SAMPLE_BYTES), ISO_8859_1);
        }
        if (start.startsWith("\377\376") || start.startsWith("\376\377")) {
            return new SheetText(file, shownName, bytes, UTF_16);
        } else if (start.startsWith("PK\3\4") || start.startsWith("\320\317\21\340")) {
            throw new BadInputException(whole, "this is a workbook (.xlsx, .xls or .ods) or a zip file; " + SAVE_AS);
        } else if (start.startsWith("\37\213")) {
            throw new BadInputException(whole, "this file is compressed; unpack it, or have a task do so");
        } else if (start.indexOf(0) >= 0) {
            throw new BadInputException(
                    whole, "the file has NUL bytes, so it is binary, or UTF-16 with no byte order mark; " + SAVE_AS);
        }
        return new SheetText(file, shownName, bytes, UTF_8);
    }

    /** Bytes that cannot be decoded are marked in the text, so that {@link #check} can name their line. */
    BufferedReader open() throws IOException {
        BufferedReader text = new BufferedReader(new InputStreamReader(Files.newInputStream(file), charset));
        text.mark(1);
        if (text.read() != BYTE_ORDER_MARK) {
            text.reset();
        }
        return text;
    }

    void check(String cell, int line) {
        if (cell.indexOf(0) >= 0) {
            throw error(line, "this row has a NUL byte, so the file is damaged or is not text");
        } else if (cell.indexOf(UNDECODABLE) >= 0) {
            throw error(line, "this row is not " + charset + " text (it may be Windows-1252); " + SAVE_AS);
        }
    }

    BadInputException error(int line, String message) {
        return new BadInputException(new Location(shownName, line), message);
    }
}
