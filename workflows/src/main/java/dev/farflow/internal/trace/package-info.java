/**
 * The reader of WfFormat 1.5, in which the WfCommons project records runs of real workflows. A trace gives each task's
 * files, sizes and time, but nothing that could be run: it is planned, or replayed with stand-ins.
 */
@NullMarked
package dev.farflow.internal.trace;

import org.jspecify.annotations.NullMarked;
