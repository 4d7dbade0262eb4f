package dev.farflow.internal.search;

import dev.farflow.internal.plan.Spread;

/** A placement with its simulated cost. Its bytes include a small price on the work that it repeats. */
record Candidate(Spread spread, double bytes, double seconds) {
    int[] sites() {
        return spread.sites();
    }
}
