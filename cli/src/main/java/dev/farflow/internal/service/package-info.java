/**
 * The HTTP service behind {@code farflow serve}. Its contract is the resource {@code openapi.json}.
 *
 * <p>{@code Service} starts a {@code LoopbackServer}, and {@code Routes} checks the token and answers. A {@code PlanRequest} is planned
 * from what was posted alone. A {@code RunRequest} becomes a {@code ServedRun}, a client of the coordinator service.
 * {@code Runs} limits which runs may be active, {@code Root} checks their paths, and {@code RunArchive} keeps their
 * reports across restarts.
 */
@NullMarked
package dev.farflow.internal.service;

import org.jspecify.annotations.NullMarked;
