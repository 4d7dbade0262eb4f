/**
 * The question and the answer of planning: a {@link dev.farflow.internal.plan.Problem} puts numbers to a workflow on
 * a platform, and a {@link dev.farflow.internal.plan.Plan} says where each task is to run.
 */
@NullMarked
package dev.farflow.internal.plan;

import org.jspecify.annotations.NullMarked;
