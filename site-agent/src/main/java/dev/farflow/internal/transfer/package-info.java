/**
 * Moves a file between a store and a peer or a user's folder. The receiver pulls, one bounded piece at a time,
 * counts what arrives, and keeps it only if size and digest are right.
 */
@NullMarked
package dev.farflow.internal.transfer;

import org.jspecify.annotations.NullMarked;
