package dev.farflow.internal.search;

/** A placement with its simulated cost. */
record Candidate(int[] sites, double bytes, double seconds) {}
