package dev.farflow.internal.output;

import dev.farflow.internal.coordinator.RunListener;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.unit.Units;

/** A run's progress: one line that rewrites itself on a terminal, and otherwise a line now and then. */
public final class LiveView implements RunListener, AutoCloseable {
    private static final String ERASE_LINE = "\r\033[K";
    private static final String NO_WRAP = "\033[?7l";
    private static final String WRAP = "\033[?7h";
    private static final int BAR_WIDTH = 12;
    private static final int MOST_NOTICES = 20;
    private static final double FIRST_LINE_SECONDS = 5;
    private static final double LONGEST_SILENCE_SECONDS = 600;

    private final Console console;
    private final boolean quiet;
    private String title = "the run";
    private double nextLineAt = FIRST_LINE_SECONDS;
    private int notices;

    public LiveView(Console console) {
        this(console, false);
    }

    /** A quiet view shows notices, but no progress. */
    public LiveView(Console console, boolean quiet) {
        this.console = console;
        this.quiet = quiet;
    }

    /** Names the run in the lines that follow. */
    public void setTitle(String title) {
        this.title = Console.plain(title).replace('\n', ' ');
    }

    @Override
    public void progressed(Progress progress, double elapsedSeconds) {
        if (quiet) {
            return;
        }
        if (console.isTerminal()) {
            int filled = (int) (BAR_WIDTH * progress.workDone());
            String bar = "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] ";
            console.err().print(ERASE_LINE + NO_WRAP + bar + describe(progress, elapsedSeconds) + WRAP);
            console.err().flush();
        } else if (elapsedSeconds >= nextLineAt) {
            console.err().println(title + ": " + describe(progress, elapsedSeconds));
            nextLineAt = elapsedSeconds + Math.min(elapsedSeconds, LONGEST_SILENCE_SECONDS);
        }
    }

    private static String describe(Progress progress, double elapsedSeconds) {
        double done = progress.workDone();
        return progress.done() + "/" + progress.total() + " tasks, "
                + (done > 0
                        ? "about " + Units.formatSeconds(Math.ceil(elapsedSeconds * (1 - done) / done)) + " left, "
                        : "")
                + (progress.failures() > 0 ? progress.failures() + " failed, " : "")
                + Units.formatBytes(progress.crossSiteBytes()) + " across sites, " + progress.running() + " running";
    }

    @Override
    public void noticed(String message) {
        if (++notices <= MOST_NOTICES) {
            erase();
            console.error(message);
        }
    }

    private void erase() {
        if (console.isTerminal()) {
            console.err().print(ERASE_LINE);
            console.err().flush();
        }
    }

    @Override
    public void close() {
        erase();
        if (notices > MOST_NOTICES) {
            console.error(Words.count(notices - MOST_NOTICES, "further notice") + " not shown");
        }
    }
}
