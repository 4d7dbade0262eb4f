/** Runs a workflow. Start at {@link dev.farflow.api.run.Run}. Only the listener is for you to implement. */
@NullMarked
package dev.farflow.api.run;

import org.jspecify.annotations.NullMarked;
