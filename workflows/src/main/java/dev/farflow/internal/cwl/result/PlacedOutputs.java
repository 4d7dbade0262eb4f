package dev.farflow.internal.cwl.result;

import com.google.gson.JsonObject;
import dev.farflow.internal.content.Listing;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The record of what {@code farflow cwl} has put in output folders, and of the workflow's file that each came from. */
public final class PlacedOutputs {
    private static final String STAMP = "stamp";
    private static final String SOURCE = "source";

    private final Path file;
    private final JsonObject byPath;

    /** The record lies in the folder to which results are delivered. */
    public PlacedOutputs(Path results) {
        file = results.resolve("placed.json");
        byPath = Files.exists(file) ? Json.read(file).getAsJsonObject() : new JsonObject();
    }

    /** The source is a file of the workflow, or null for a literal. */
    void add(Path output, @Nullable String source) throws IOException {
        JsonObject entry = new JsonObject();
        entry.addProperty(STAMP, stamp(output));
        entry.addProperty(SOURCE, source);
        byPath.add(output.toString(), entry);
    }

    /** Whether what is at this path was put there, and has not been changed since. */
    boolean isUntouched(Path output) throws IOException {
        Optional<String> recorded = field(output, STAMP);
        return recorded.isPresent()
                && !Files.isSymbolicLink(output)
                && recorded.get().equals(stamp(output));
    }

    /** The workflow's file that is, or holds, what was put at this absolute path. */
    public Optional<String> sourceOf(Path output) {
        return field(output.normalize(), SOURCE);
    }

    private Optional<String> field(Path output, String name) {
        return Optional.ofNullable(byPath.getAsJsonObject(output.toString())).flatMap(entry -> Json.text(entry, name));
    }

    void save() throws IOException {
        Path draft = Files.createDirectories(file.resolveSibling("")).resolve("placed.new");
        Files.move(Files.writeString(draft, byPath.toString()), file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The names, sizes and times of all that is at a path. */
    private static String stamp(Path path) throws IOException {
        Listing listing = Listing.of(path);
        return FileObjects.uniqueName(listing.entries() + " " + listing.bytes());
    }
}
