package dev.farflow.internal.core.task;

/**
 * Which other sites may take a queued instance when they are idle.
 *
 * @param otherSites a set of sites
 * @param indifferent none of them holds less of its input than its own site does. Its own site then runs it after the
 *     instances that have a reason to be there, and another site takes it before those
 */
record Offer(long otherSites, boolean indifferent) {
    static final Offer NONE = new Offer(0, false);
}
