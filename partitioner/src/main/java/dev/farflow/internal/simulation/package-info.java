/**
 * Predicts a run's cross-site bytes and length by playing the coordinator's rules against a virtual clock.
 *
 * <p>{@link dev.farflow.internal.simulation.Simulator} answers for one plan. A search over many plans keeps one
 * {@link dev.farflow.internal.simulation.FixedSimulation}, which allocates nothing once its queues have grown.
 */
@NullMarked
package dev.farflow.internal.simulation;

import org.jspecify.annotations.NullMarked;
