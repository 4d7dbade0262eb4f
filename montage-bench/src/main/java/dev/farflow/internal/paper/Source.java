package dev.farflow.internal.paper;

import java.util.Locale;

/** Where a figure comes from. */
public enum Source {
    /** A run of the real programs. */
    REAL,
    /** A run of the real programs on more slots than this machine has cores. Its bytes are true, and its times too long. */
    OVERSUBSCRIBED,
    /** Stand-ins with the calibration's times and sizes, over emulated links. */
    REPLAY;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
