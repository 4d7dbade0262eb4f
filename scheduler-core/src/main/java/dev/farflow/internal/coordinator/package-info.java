/**
 * Runs workflows for real. Clients start a run through {@link dev.farflow.internal.coordinator.CoordinatorService}, and
 * its {@code Coordinator} then works on one thread, in three steps.
 *
 * <ol>
 *   <li>{@code RunScan} finds what earlier runs have left, and {@code InitialPlan} places the remaining tasks.
 *   <li>{@code PlatformModel}, {@code NodeEvents} and {@code WorkflowModel} describe the run to the core, as events.
 *   <li>{@code EventLoop} passes further events to the {@code Driver}. {@code ActionExecutor} turns the core's actions
 *       into journal entries ({@code EntryRecorder}) and orders to agents ({@code OrderSender}).
 * </ol>
 */
@NullMarked
package dev.farflow.internal.coordinator;

import org.jspecify.annotations.NullMarked;
