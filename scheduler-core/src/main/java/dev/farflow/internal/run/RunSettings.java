package dev.farflow.internal.run;

import dev.farflow.internal.state.StateFolder;
import java.nio.file.Path;

/**
 * How a plan is run.
 *
 * @param results the folder to which results are delivered; usually the workflow's own
 * @param keepGoing after a failure, run everything that does not depend on it
 * @param collectResults copy the results out afterwards, uncounted, even if the platform says that they stay
 */
public record RunSettings(StateFolder state, Path results, boolean keepGoing, boolean collectResults) {}
