/**
 * Turns a CWL process and its job into tasks: one for each time that a tool is run. {@code StepExpander} walks the
 * workflow with links in place of values, so the whole DAG is known at the start, unless the number of tasks, or what one
 * needs of a node, depends on an output. Then {@code KnownValues} has that one value brought to the coordinator.
 */
package dev.farflow.internal.cwl.graph;
