/**
 * Lists a Makeflow workflow's jobs. {@link MakeflowExport} has {@code makeflow_viz} turn the classic language and JX
 * into Makeflow's JSON, and {@link MakeflowRules} reads that JSON, whoever wrote it.
 */
@NullMarked
package dev.farflow.internal.makeflow;

import org.jspecify.annotations.NullMarked;
