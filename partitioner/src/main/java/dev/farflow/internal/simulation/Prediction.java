package dev.farflow.internal.simulation;

/**
 * What a plan is expected to cost.
 *
 * @param makespanSeconds until the last task has ended and the last result is home
 * @param bytesBetweenSites indexed by the sending site, then the receiving one
 */
public record Prediction(long crossSiteBytes, double makespanSeconds, long[][] bytesBetweenSites) {}
