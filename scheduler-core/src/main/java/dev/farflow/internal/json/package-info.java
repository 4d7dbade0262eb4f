/** Records as JSON, for what one of Farflow's processes hands to another. */
@NullMarked
package dev.farflow.internal.json;

import org.jspecify.annotations.NullMarked;
