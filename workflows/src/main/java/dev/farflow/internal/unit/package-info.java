/** Sizes, durations and bandwidths, as people write and read them. */
@NullMarked
package dev.farflow.internal.unit;

import org.jspecify.annotations.NullMarked;
