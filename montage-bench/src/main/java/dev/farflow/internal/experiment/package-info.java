/** Runs the Montage workflow under several strategies, so that they can be set side by side. */
@NullMarked
package dev.farflow.internal.experiment;

import org.jspecify.annotations.NullMarked;
