/**
 * Where a step's values come from. A {@code Link} is a formula over the outputs of other tasks, so a task can be
 * defined before they have run, and its node works the values out.
 */
package dev.farflow.internal.cwl.link;
