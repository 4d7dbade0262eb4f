/**
 * Where files came from, and what came of them, as the journal has it. A file is a path together with a digest, and
 * its maker is the latest execution that wrote both. {@link dev.farflow.internal.lineage.Tracer} follows those edges.
 */
@NullMarked
package dev.farflow.internal.lineage;

import org.jspecify.annotations.NullMarked;
