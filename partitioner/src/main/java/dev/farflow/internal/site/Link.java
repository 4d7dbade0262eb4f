package dev.farflow.internal.site;

/** One direction between two sites. The latency is one way. */
public record Link(double bytesPerSecond, double latencySeconds) {
    public static final Link DEFAULT = new Link(100e6 / 8, 0.020);

    /** How long a file takes that has the link to itself. */
    public double secondsFor(long bytes) {
        return bytes == 0 ? 0 : latencySeconds + (double) bytes / bytesPerSecond;
    }
}
