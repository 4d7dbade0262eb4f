package dev.farflow.internal.sandbox;

import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.software.TaskSoftware;
import java.nio.file.Path;
import java.util.Map;

/**
 * An attempt whose command has failed, once its inputs have been released.
 *
 * @param inputs by where they were staged
 * @param confined it has read files that may not leave the site
 */
record FailedAttempt(
        WorkFolder folder,
        Map<Path, Wire.File> inputs,
        InPlaceInputs inPlace,
        TaskSoftware software,
        BashEnvironment environment,
        boolean confined) {
    Wire.Start order() {
        return folder.order();
    }

    /** Where a path of its folder is, once that has been moved to this place. */
    Path movedTo(Path root, Path path) {
        return root.resolve(folder.root().relativize(path));
    }
}
