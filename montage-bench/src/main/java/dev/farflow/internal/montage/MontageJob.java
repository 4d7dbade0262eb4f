package dev.farflow.internal.montage;

import java.nio.file.Path;

/**
 * A Montage workflow that is ready to run.
 *
 * @param mosaic the path of the resulting FITS file, relative to the workflow's folder
 * @param images those that touch the region
 * @param tiles those that some image touches
 */
public record MontageJob(Path workflowFile, String mosaic, int images, int overlaps, int tiles, boolean synthetic) {}
