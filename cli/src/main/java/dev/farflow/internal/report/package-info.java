/**
 * {@code farflow report}. Java puts a run into JSON, and the scripts among this package's resources draw the page from
 * it in the browser. They add text only as text nodes, so no name or log is ever parsed as HTML.
 */
@NullMarked
package dev.farflow.internal.report;

import org.jspecify.annotations.NullMarked;
