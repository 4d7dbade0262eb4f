/**
 * {@code farflow watch}. The page asks {@code WatchRoutes} for the state once a second. {@code RunFollower} answers from
 * its last reading of a {@code RunSource}, and reads again only when that is old, so further pages cost the run nothing.
 * While a run is under way the page draws {@code LiveJson}; afterwards it draws the report, with the report's scripts.
 */
@NullMarked
package dev.farflow.internal.watch;

import org.jspecify.annotations.NullMarked;
