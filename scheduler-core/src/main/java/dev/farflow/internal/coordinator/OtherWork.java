package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Progress;

/** The part of a run that the core does not know of, and that is added to the core's totals. */
interface OtherWork {
    OtherWork NONE = new OtherWork() {};

    default Progress addTo(Progress own) {
        return own;
    }

    default Overview addTo(Overview own) {
        return own;
    }

    default Outcome addTo(Outcome own) {
        return own;
    }
}
