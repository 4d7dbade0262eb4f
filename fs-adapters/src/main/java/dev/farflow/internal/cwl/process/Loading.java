package dev.farflow.internal.cwl.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import com.google.common.io.MoreFiles;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Locations;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** What expressions get to see of the inside of a File or Directory: {@code loadContents} and {@code loadListing}. */
public record Loading(Contents contents, Depth listing) {
    public static final Loading NOTHING = new Loading(Contents.NONE, Depth.NO_LISTING);

    private static final int MOST_BYTES = 64 * 1024;

    public enum Contents {
        NONE,
        /** Before CWL 1.2, a file that is too long is cut short. */
        BEGINNING,
        WHOLE
    }

    public enum Depth {
        NO_LISTING,
        SHALLOW_LISTING,
        DEEP_LISTING
    }

    /** The function finds a location on this machine, and is called only if something must be read. */
    public void apply(JsonObject entry, Function<String, Path> files) {
        if (FileObjects.isLiteral(entry)) {
            return;
        }
        try {
            if (FileObjects.isFile(entry) && contents != Contents.NONE) {
                loadContents(entry, files.apply(FileObjects.location(entry)));
            } else if (FileObjects.isDirectory(entry) && listing != Depth.NO_LISTING) {
                loadListing(entry, files.apply(FileObjects.location(entry)));
            }
        } catch (IOException e) {
            throw new CwlException("cannot read " + Trees.describe(e));
        }
    }

    private void loadContents(JsonObject file, Path path) throws IOException {
        try (InputStream stream = Files.newInputStream(path)) {
            file.addProperty("contents", new String(stream.readNBytes(MOST_BYTES), UTF_8));
            if (contents == Contents.WHOLE && stream.read() >= 0) {
                throw new CwlException(
                        FileObjects.basename(file) + " is larger than the 64 KiB that loadContents reads");
            }
        }
    }

    private void loadListing(JsonObject directory, Path path) throws IOException {
        JsonArray entries = new JsonArray();
        for (Path child : ImmutableList.sortedCopyOf(MoreFiles.listFiles(path))) {
            if (Files.exists(child)) {
                JsonObject entry = FileObjects.describe(
                        child,
                        Locations.child(
                                FileObjects.location(directory),
                                child.getFileName().toString()));
                if (listing == Depth.DEEP_LISTING && FileObjects.isDirectory(entry)) {
                    loadListing(entry, child);
                }
                entries.add(entry);
            }
        }
        directory.add("listing", entries);
    }
}
