package dev.farflow.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.TreeEntry;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * Puts a result in a user's folder whole or not at all, by way of a hidden name beside it. It deletes only what an
 * earlier delivery put there; anything else is set aside.
 */
final class Delivery {
    private final Wire.File file;
    private final Wire.Destination order;
    private final Path destination;

    Delivery(Wire.File file, Wire.Destination order) {
        this.file = file;
        this.order = order;
        this.destination = Path.of(order.getPath());
    }

    /** A free path from which the result can be renamed. It is the same each time, so crashes leave no pile. */
    Path prepare() throws IOException {
        Path folder = requireNonNull(destination.getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        return cleared("new");
    }

    /** Returns where it put something of the user's that was in the way, if anything was. */
    Optional<Path> complete(Path partial) throws IOException {
        sync(partial);
        Optional<Path> setAside = Optional.empty();
        if (Files.exists(destination, NOFOLLOW_LINKS) && !isDisposable()) {
            setAside = Optional.of(Path.of(order.getSetAside()));
            Files.createDirectories(requireNonNull(setAside.get().getParent()));
            Files.move(destination, setAside.get());
        }
        if (Files.exists(destination, NOFOLLOW_LINKS)
                && (Files.isDirectory(destination) || Files.isDirectory(partial))) {
            // A rename can only replace a plain file by another.
            Path old = Files.move(destination, cleared("old"), StandardCopyOption.ATOMIC_MOVE);
            Files.move(partial, destination, StandardCopyOption.ATOMIC_MOVE);
            Trees.delete(old);
        } else {
            Files.move(partial, destination, StandardCopyOption.ATOMIC_MOVE);
        }
        return setAside;
    }

    /** A result that a power cut tore would later pass for one that the user had edited. */
    private static void sync(Path tree) throws IOException {
        for (TreeEntry entry : Listing.of(tree).entries()) {
            if (entry.kind() == TreeEntry.Kind.FILE) {
                try (FileChannel file = FileChannel.open(tree.resolve(entry.path()))) {
                    file.force(false);
                }
            }
        }
    }

    private boolean isDisposable() {
        try {
            String digest = Trees.identify(destination).digest();
            return digest.equals(file.getDigest()) || digest.equals(order.getReplacesDigest());
        } catch (IOException e) {
            return false;
        }
    }

    private Path cleared(String role) throws IOException {
        String name = Hashing.sha256()
                .hashString(destination.getFileName().toString(), UTF_8)
                .toString();
        Path hidden = destination.resolveSibling(".farflow-" + role + "-" + name.substring(0, 16));
        Trees.delete(hidden);
        return hidden;
    }
}
