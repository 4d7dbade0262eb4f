/**
 * Runs a trace, which has no commands and no files, by putting stand-ins in their place. Everything else is a real
 * run: the same planner, agents and transfers, and bytes counted where they move.
 */
@NullMarked
package dev.farflow.internal.replay;

import org.jspecify.annotations.NullMarked;
