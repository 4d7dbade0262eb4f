/**
 * The HTTP service behind {@code farflow serve}. Its contract is the resource {@code openapi.json}.
 *
 * <p>{@code Service} starts Jetty, and {@code Routes} checks the token and answers. A {@code PlanRequest} is planned
 * from what was posted alone. A {@code RunRequest} becomes a {@code ServedRun}, which {@code Runs} admits, {@code Root}
 * keeps inside its folder and {@code RunArchive} remembers across restarts.
 */
@NullMarked
package dev.farflow.internal.service;

import org.jspecify.annotations.NullMarked;
