/** What a task runs in and on: its container, its conda environment, its modules and its GPUs. */
@NullMarked
package dev.farflow.internal.software;

import org.jspecify.annotations.NullMarked;
