package dev.farflow.internal.sandbox;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.view.ViewPaths;
import java.nio.file.Path;

/** A new folder, which is thrown away after the attempt. */
record EmptyFolder(Wire.Start order, Path root, Path path) implements WorkFolder {
    /** An input such as ../data/a.csv needs room above the working folder. */
    static EmptyFolder at(Path root, Wire.Start order) {
        int depth = order.getStagedList().stream()
                .mapToInt(file -> ViewPaths.levelsAbove(order.getPlacesOrDefault(file.getPath(), file.getPath())))
                .max()
                .orElse(0);
        return new EmptyFolder(order, root, root.resolve(".work/".repeat(depth)));
    }

    @Override
    public void close() {
        Trees.tidyAway(root);
    }
}
