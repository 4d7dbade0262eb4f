/**
 * Runs one attempt at a task: a fresh folder with its inputs, its command in a Bash of its own process group, and
 * then its outputs into the store, all of them or none.
 */
@NullMarked
package dev.farflow.internal.sandbox;

import org.jspecify.annotations.NullMarked;
