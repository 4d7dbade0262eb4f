/** Repeats Tanaka and Tatebe's experiment: Montage on several platforms, under several strategies, several times. */
@NullMarked
package dev.farflow.internal.paper;

import org.jspecify.annotations.NullMarked;
