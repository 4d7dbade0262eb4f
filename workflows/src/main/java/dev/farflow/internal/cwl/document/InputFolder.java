package dev.farflow.internal.cwl.document;

import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Locations;
import dev.farflow.internal.document.Document;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The folder at which the workflow's paths start, and which each site's {@code data} mirrors. A file outside it gets a
 * path that begins with {@code ../}, and so is sent to the nodes like any other.
 */
public final class InputFolder {
    private final Path given;
    private final Path real;

    InputFolder(Path file) {
        given = file.toAbsolutePath().normalize().resolveSibling("");
        try {
            real = given.toRealPath();
        } catch (IOException e) {
            throw Document.unreadable(file, e);
        }
    }

    public Path path() {
        return real;
    }

    /** The location between steps, for one that a document has. */
    String locate(String location, Path document) {
        return locateFrom(document.toAbsolutePath().resolveSibling(""), location);
    }

    /** The same for a location that an expression has made. */
    public String locate(String location) {
        return locateFrom(real, location);
    }

    private String locateFrom(Path base, String location) {
        if (Locations.isRemote(location) || location.startsWith(Locations.LITERAL)) {
            return location;
        }
        Path file = base.resolve(Locations.path(location)).normalize();
        Path inside = file.startsWith(given) ? real.resolve(given.relativize(file)) : file;
        Path parent = inside.getParent();
        if (parent == null) {
            throw new CwlException("the root directory cannot be an input");
        }
        // The path ends in the file's name even if that is the folder itself, or one above it.
        return Locations.of(
                real.relativize(parent).resolve(inside.getFileName()).toString());
    }
}
