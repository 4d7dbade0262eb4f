/**
 * Decides at which site each task runs.
 *
 * <p>A {@link dev.farflow.internal.plan.Problem} is a workflow and a platform reduced to numbers. The {@link
 * dev.farflow.internal.placement.Planner} hands it to a strategy and returns a {@link
 * dev.farflow.internal.plan.Plan}. The same problem and seed always give the same plan.
 */
@NullMarked
package dev.farflow.internal.placement;

import org.jspecify.annotations.NullMarked;
