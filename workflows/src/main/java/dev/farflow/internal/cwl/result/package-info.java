/** What {@code farflow cwl} does after a run: it works out the output object, and puts its files in {@code --outdir}. */
package dev.farflow.internal.cwl.result;
