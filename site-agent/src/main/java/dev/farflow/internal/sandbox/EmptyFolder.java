package dev.farflow.internal.sandbox;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.view.ViewPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;

/** A folder that has nothing in it when the attempt begins. */
final class EmptyFolder implements WorkFolder {
    private final SpareFolders spares;
    private final Wire.Start order;
    private final Path root;
    private final Path path;
    private boolean succeeded;

    EmptyFolder(SpareFolders spares, Wire.Start order) throws IOException {
        this.spares = spares;
        this.order = order;
        root = spares.take();
        // An input such as ../data/a.csv needs room above the working folder.
        int depth = order.getStagedList().stream()
                .mapToInt(file -> ViewPaths.levelsAbove(order.getPlacesOrDefault(file.getPath(), file.getPath())))
                .max()
                .orElse(0);
        path = root.resolve(".work/".repeat(depth));
    }

    @Override
    public Wire.Start order() {
        return order;
    }

    @Override
    public Path root() {
        return root;
    }

    @Override
    public Path path() {
        return path;
    }

    @Override
    public void arrangeOutputs() {
        succeeded = true;
    }

    @Override
    public void close() {
        close(Set.of());
    }

    /** Only a success frees it for another task, since a command whose shell was killed may still be writing here. */
    void close(Set<Path> keptDirectories) {
        if (succeeded) {
            spares.giveBack(root, keptDirectories);
        } else {
            Trees.tidyAway(root);
        }
    }
}
