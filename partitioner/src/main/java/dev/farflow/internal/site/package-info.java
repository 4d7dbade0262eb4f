/** The places where tasks can run and the links between them, as a sites file describes them. */
@NullMarked
package dev.farflow.internal.site;

import org.jspecify.annotations.NullMarked;
