/**
 * Cuts text into pieces between records, for tasks with {@code split}. A record is a fixed number of lines.
 *
 * <p>{@code Cutter} does so for a file that one node has, and {@code Seams} for one whose blocks lie on several.
 */
@NullMarked
package dev.farflow.internal.split;

import org.jspecify.annotations.NullMarked;
