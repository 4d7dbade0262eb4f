package dev.farflow.internal.cwl.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** CWL's File and Directory objects. An <i>entry</i> is either. */
public final class FileObjects {
    private static final Set<String> NOT_NAMES = Set.of("", ".", "..");

    /** Puts an entry that has a location at a path. */
    public interface Placer {
        void place(JsonObject entry, Path target) throws IOException;
    }

    private FileObjects() {}

    public static boolean isFile(JsonElement value) {
        return hasClass(value, "File");
    }

    public static boolean isDirectory(JsonElement value) {
        return hasClass(value, "Directory");
    }

    public static boolean isEntry(JsonElement value) {
        return isFile(value) || isDirectory(value);
    }

    private static boolean hasClass(JsonElement value, String name) {
        return value instanceof JsonObject object
                && Json.text(object, "class").filter(name::equals).isPresent();
    }

    /** Whether its content is in the object, as {@code contents} or {@code listing}, and not on a disk. */
    public static boolean isLiteral(JsonObject entry) {
        return Json.text(entry, "location")
                .map(location -> location.startsWith(Locations.LITERAL))
                .orElse(true);
    }

    public static String location(JsonObject entry) {
        return Json.text(entry, "location").orElseThrow();
    }

    public static String basename(JsonObject entry) {
        return Json.text(entry, "basename").orElseThrow();
    }

    public static JsonObject create(boolean directory, String location) {
        JsonObject entry = new JsonObject();
        entry.addProperty("class", directory ? "Directory" : "File");
        entry.addProperty("location", location);
        rename(entry, Locations.name(location));
        return entry;
    }

    /** The object for what lies at a path on this machine. */
    public static JsonObject describe(Path path, String location) throws IOException {
        BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
        JsonObject entry = create(found.isDirectory(), location);
        if (!found.isDirectory()) {
            entry.addProperty("size", found.size());
        }
        return entry;
    }

    public static void rename(JsonObject entry, String basename) {
        if (NOT_NAMES.contains(basename) || basename.indexOf('/') >= 0 || basename.indexOf(0) >= 0) {
            throw new CwlException("'" + basename + "' cannot be a basename");
        }
        entry.addProperty("basename", basename);
        if (isFile(entry)) {
            int dot = basename.lastIndexOf('.');
            int end = dot > CharMatcher.isNot('.').indexIn(basename) ? dot : basename.length();
            entry.addProperty("nameroot", basename.substring(0, end));
            entry.addProperty("nameext", basename.substring(end));
        }
    }

    /** Tells a tool where the entry is, and so where each entry of its listing is. */
    public static void setPath(JsonObject entry, Path path) {
        entry.addProperty("path", path.toString());
        if (isFile(entry)) {
            entry.addProperty("dirname", String.valueOf(path.getParent()));
        }
        for (JsonObject child : children(entry, "listing")) {
            withSecondaryFiles(child).forEach(member -> setPath(member, path.resolve(basename(member))));
        }
    }

    /** The entries under {@code listing} or {@code secondaryFiles}. */
    public static List<JsonObject> children(JsonObject entry, String field) {
        List<JsonObject> children = new ArrayList<>();
        for (JsonElement child : Json.items(Json.get(entry, field))) {
            if (isEntry(child)) {
                children.add(child.getAsJsonObject());
            } else if (!child.isJsonNull()) {
                throw new CwlException(field + " holds " + Json.describe(child) + ", which is no File or Directory");
            }
        }
        return children;
    }

    /** The entry, and all that must lie in the same directory. */
    public static List<JsonObject> withSecondaryFiles(JsonObject entry) {
        List<JsonObject> group = new ArrayList<>(List.of(entry));
        children(entry, "secondaryFiles").forEach(secondary -> group.addAll(withSecondaryFiles(secondary)));
        return group;
    }

    /** The outermost entries in a value. */
    public static List<JsonObject> in(JsonElement value) {
        List<JsonObject> entries = new ArrayList<>();
        collect(value, entries);
        return entries;
    }

    private static void collect(JsonElement value, List<JsonObject> entries) {
        if (isEntry(value)) {
            entries.add(value.getAsJsonObject());
        } else if (value instanceof JsonObject object) {
            object.asMap().values().forEach(field -> collect(field, entries));
        } else if (value instanceof JsonArray array) {
            array.forEach(item -> collect(item, entries));
        }
    }

    /** Visits every entry in a value, each before its secondary files and its listing. */
    public static void forAll(JsonElement value, Consumer<JsonObject> visitor) {
        for (JsonObject entry : in(value)) {
            visitor.accept(entry);
            children(entry, "secondaryFiles").forEach(child -> forAll(child, visitor));
            children(entry, "listing").forEach(child -> forAll(child, visitor));
        }
    }

    /** The entries whose content a value needs from a disk. What a directory on disk lists comes with it. */
    public static List<JsonObject> onDisk(JsonElement value) {
        List<JsonObject> found = new ArrayList<>();
        for (JsonObject outermost : in(value)) {
            for (JsonObject entry : withSecondaryFiles(outermost)) {
                found.addAll(isLiteral(entry) ? onDisk(Json.get(entry, "listing")) : List.of(entry));
            }
        }
        return found;
    }

    /** Fills in the fields that follow from others, in each entry of a value that a user or an expression wrote. */
    public static void complete(JsonElement value) {
        forAll(value, entry -> {
            if (Json.text(entry, "location").isEmpty()) {
                Json.text(entry, "path").ifPresent(path -> entry.addProperty("location", Locations.of(path)));
            }
            if (isLiteral(entry)) {
                completeLiteral(entry);
            }
            rename(entry, Json.text(entry, "basename").orElseGet(() -> Locations.name(location(entry))));
        });
    }

    private static void completeLiteral(JsonObject entry) {
        if (isFile(entry)) {
            String contents = Json.text(entry, "contents")
                    .orElseThrow(() -> new CwlException("a File needs a location, a path or contents"));
            entry.addProperty("size", contents.getBytes(UTF_8).length);
        } else if (!Json.get(entry, "listing").isJsonArray()) {
            throw new CwlException("a Directory needs a location, a path or a listing");
        }
        if (Json.text(entry, "location").isEmpty()) {
            entry.addProperty("location", Locations.LITERAL + uniqueName(entry.toString()));
        }
        if (Json.text(entry, "basename").isEmpty()) {
            entry.addProperty("basename", uniqueName(entry.toString()));
        }
    }

    /** Stands in where CWL asks for a random name, which would keep a task from being reused. */
    public static String uniqueName(String identity) {
        return Hashing.sha256().hashString(identity, UTF_8).toString().substring(0, 20);
    }

    /** Makes an entry at a path, without its secondary files. Literals are written here, and the rest by the placer. */
    public static void write(JsonObject entry, Path target, Placer placer) throws IOException {
        try {
            if (!isLiteral(entry)) {
                placer.place(entry, target);
            } else if (isFile(entry)) {
                Files.writeString(target, Json.text(entry, "contents").orElseThrow(), StandardOpenOption.CREATE_NEW);
            } else {
                // Directories of one name are merged, but never through a link, which leads to an input.
                if (!Files.isDirectory(target, NOFOLLOW_LINKS)) {
                    Files.createDirectory(target);
                }
                for (JsonObject child : children(entry, "listing")) {
                    for (JsonObject member : withSecondaryFiles(child)) {
                        write(member, target.resolve(basename(member)), placer);
                    }
                }
            }
        } catch (FileAlreadyExistsException e) {
            throw new CwlException("two files in one directory have the name " + target.getFileName());
        }
    }
}
