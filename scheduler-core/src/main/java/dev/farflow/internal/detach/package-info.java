/**
 * Runs that go on after the command that started them has returned.
 *
 * <p>{@link Detacher} writes a {@link DetachedRun} into the state folder, and a {@link Keeper} runs {@link
 * CoordinatorMain} on it until it has an {@link Ending}. With {@code --at}, {@link SiteHandover} first moves all that to
 * a login host, and {@link StateDownload} brings it back.
 *
 * <p>Commands see any run through a {@link RunAccess}: a {@link LocalRun} for a state folder on this host, or a {@link
 * RemoteRun}, which talks over SSH to a {@link RelayMain} that has a {@code LocalRun} there.
 */
@NullMarked
package dev.farflow.internal.detach;

import org.jspecify.annotations.NullMarked;
