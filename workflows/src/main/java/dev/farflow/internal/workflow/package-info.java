/**
 * A workflow as the rest of Farflow sees it: an immutable DAG of {@link dev.farflow.internal.workflow.Task tasks}
 * and the files between them, checked once when it is built.
 *
 * <p>Tasks and files are numbered from zero, so that planners can work on primitive arrays. Readers of the various
 * formats produce tasks; nothing here knows a file format.
 */
@NullMarked
package dev.farflow.internal.workflow;

import org.jspecify.annotations.NullMarked;
