package dev.farflow.internal.sandbox;

import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.view.ViewPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;

/** A folder that has nothing in it when the attempt begins. */
record EmptyFolder(Wire.Start order, Path root, Path path, SpareFolders spares) implements WorkFolder {
    /** An input such as ../data/a.csv needs room above the working folder. */
    static EmptyFolder take(SpareFolders spares, Wire.Start order) throws IOException {
        Path root = spares.take();
        int depth = order.getStagedList().stream()
                .mapToInt(file -> ViewPaths.levelsAbove(order.getPlacesOrDefault(file.getPath(), file.getPath())))
                .max()
                .orElse(0);
        return new EmptyFolder(order, root, root.resolve(".work/".repeat(depth)), spares);
    }

    @Override
    public void close() {
        spares.giveBack(root, Set.of());
    }
}
