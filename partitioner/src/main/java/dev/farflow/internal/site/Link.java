package dev.farflow.internal.site;

/** One direction between two sites. The latency is one way. */
public record Link(double bytesPerSecond, double latencySeconds) {
    public static final Link DEFAULT = new Link(100e6 / 8, 0.020);
}
