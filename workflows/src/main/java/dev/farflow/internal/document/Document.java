package dev.farflow.internal.document;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;

/** Reads a YAML or JSON file. */
public final class Document {
    static final long MAX_BYTES = 1_000_000_000;
    static final int MAX_SCALAR_LENGTH = 16_000_000;
    static final int MAX_VALUES = 50_000_000;
    static final int MAX_DEPTH = 64;

    private Document() {}

    /**
     * Reads JSON if the name ends in {@code .json}, and otherwise YAML.
     *
     * @throws BadInputException if the file is unreadable, malformed or past a limit
     */
    public static Value read(Path file) {
        Location whole = new Location(file.toString(), 0);
        try {
            if (Files.isDirectory(file)) {
                throw new BadInputException(whole, "this is a folder; name the YAML or JSON file itself");
            }
            if (Files.size(file) > MAX_BYTES) {
                throw new BadInputException(whole, "the file is larger than the limit of 1 GB");
            }
            TreeBuilder tree = new TreeBuilder(whole.file());
            if (whole.file().toLowerCase(Locale.ROOT).endsWith(".json")) {
                JsonSyntax.parse(file, tree);
            } else {
                YamlSyntax.parse(file, tree);
            }
            return tree.root();
        } catch (NoSuchFileException e) {
            throw new BadInputException(whole, "there is no such file");
        } catch (AccessDeniedException e) {
            throw new BadInputException(whole, "you have no permission to read this file");
        } catch (IOException e) {
            throw new BadInputException(whole, "the file cannot be read: " + e.getMessage());
        }
    }
}
