/**
 * Builds a workflow in code or reads one, and plans it. Start at {@link dev.farflow.api.Flow} and {@link
 * dev.farflow.api.Planning}. The interfaces here are implemented by Farflow alone, and may gain methods.
 */
@NullMarked
package dev.farflow.api;

import org.jspecify.annotations.NullMarked;
