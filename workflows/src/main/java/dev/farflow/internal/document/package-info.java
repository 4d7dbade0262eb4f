/**
 * YAML and JSON files as one small tree, in which each value knows its key and line.
 *
 * <p>{@link dev.farflow.internal.document.Document#read} is the way in. Scalars stay text, as typed, until a reader
 * asks for a number or a flag, so {@code no}, {@code 007} and {@code 1.10} survive. Both parsers feed one builder,
 * which refuses repeated keys and enforces the limits. Nothing here knows what a file means.
 */
@NullMarked
package dev.farflow.internal.document;

import org.jspecify.annotations.NullMarked;
