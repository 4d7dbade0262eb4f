package dev.farflow.internal.format;

import dev.farflow.internal.pegasus.PegasusFile;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;

/** Pegasus's DAX and YAML. */
final class PegasusFormat implements Format {
    @Override
    public String name() {
        return PegasusFile.FORMAT;
    }

    @Override
    public boolean recognises(Path file) {
        return PegasusFile.recognises(file);
    }

    @Override
    public Workflow read(Path file, ReadOptions options) {
        if (!options.targets().isEmpty()
                || !options.params().isEmpty()
                || !options.excluded().isEmpty()
                || !options.included().isEmpty()) {
            throw new BadInputException(
                    new Location(file.toString(), 0),
                    "a Pegasus workflow is taken whole; leave out the targets and --param, and --include or exclude nothing");
        }
        return PegasusFile.read(file, options.warnings());
    }
}
