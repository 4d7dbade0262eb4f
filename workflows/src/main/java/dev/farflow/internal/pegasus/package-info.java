/**
 * The readers of Pegasus's abstract workflows: DAX, which is XML, and the YAML of Pegasus 5.
 *
 * <p>{@link dev.farflow.internal.pegasus.PegasusFile} is the way in. Either syntax fills an {@code AbstractWorkflow}
 * with what the file says. {@code Translation} then makes tasks of its jobs, and reports each kind of {@code Quirk}
 * that it met. No catalog is resolved, so the result is planned and replayed as a trace is.
 */
@NullMarked
package dev.farflow.internal.pegasus;

import org.jspecify.annotations.NullMarked;
