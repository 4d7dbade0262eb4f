/**
 * The manifest of a successful run, by which the next run finds that it has nothing to do without reading the workflow.
 *
 * <p>{@link AllowList} says which runs may have one. A {@link Manifest} rests on three things: the program and the
 * command, which make its {@link ManifestKey}; the journal, to which {@link ManifestFile} ties it; and the user's files
 * and variables, which are its {@link Dependencies} and which {@link ManifestCheck} looks at again. If only inputs
 * have changed, {@link GraphCache} gives the {@link AffectedPart} of the workflow, which is run alone. Any other difference
 * or doubt sends a run along the full path. The coordinator's {@code FastPath} puts these together.
 */
@NullMarked
package dev.farflow.internal.manifest;

import org.jspecify.annotations.NullMarked;
