/** The seam for workflow files in another tool's language: that tool lists the jobs, and we never parse the language. */
@NullMarked
package dev.farflow.internal.listing;

import org.jspecify.annotations.NullMarked;
