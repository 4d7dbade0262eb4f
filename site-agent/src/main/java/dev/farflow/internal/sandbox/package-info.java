/**
 * Runs one attempt at a task. {@link dev.farflow.internal.sandbox.Execution} stages the inputs into a working folder
 * ({@code Sandbox}), runs the command in its own process group ({@code Shell}), and moves the outputs into the store,
 * either all of them or none.
 * {@code UsageSampler} measures the command. If it fails, {@link dev.farflow.internal.sandbox.KeptFolders} takes its
 * folder, for the user to enter.
 */
@NullMarked
package dev.farflow.internal.sandbox;

import org.jspecify.annotations.NullMarked;
