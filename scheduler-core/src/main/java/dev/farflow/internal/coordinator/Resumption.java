package dev.farflow.internal.coordinator;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a coordinator needs to go on with a detached run.
 *
 * @param earlier the totals of the run's earlier coordinators
 * @param onProgress is given the totals of all, about once a second while they change
 * @param atSite null unless this coordinator is at a remote site
 * @param collects the run has ended there, as the earlier report says, and only its results are still to be brought
 */
public record Resumption(
        Baseline baseline,
        RunReport earlier,
        Consumer<RunReport> onProgress,
        @Nullable AtSite atSite,
        boolean collects) {}
