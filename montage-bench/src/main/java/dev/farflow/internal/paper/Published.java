package dev.farflow.internal.paper;

/** What the paper reports of one platform under one strategy, for 309 images. */
public record Published(double remoteShare, double seconds) {}
