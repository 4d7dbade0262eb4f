package dev.farflow.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Puts a result in a user's folder whole or not at all, by way of a hidden name beside it. */
final class Delivery {
    private Delivery() {}

    /** A free path from which the result can be renamed. It is the same each time, so crashes leave no pile. */
    static Path prepare(Path destination) throws IOException {
        Path folder = requireNonNull(destination.getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        Path partial = hidden(destination, "new");
        Trees.delete(partial);
        return partial;
    }

    static void complete(Path partial, Path destination) throws IOException {
        if (Files.isDirectory(partial) && Files.isDirectory(destination)) {
            // A rename cannot replace a directory that has entries.
            Path old = hidden(destination, "old");
            Trees.delete(old);
            Files.move(destination, old, StandardCopyOption.ATOMIC_MOVE);
            Files.move(partial, destination, StandardCopyOption.ATOMIC_MOVE);
            Trees.delete(old);
        } else {
            Files.move(partial, destination, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static Path hidden(Path destination, String role) {
        String name = Hashing.sha256()
                .hashString(destination.getFileName().toString(), UTF_8)
                .toString();
        return destination.resolveSibling(".farflow-" + role + "-" + name.substring(0, 16));
    }
}
