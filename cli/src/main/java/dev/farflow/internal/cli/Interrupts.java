package dev.farflow.internal.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** Lets a run that is interrupted stop its tasks and print its report before the JVM goes. */
final class Interrupts {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final CountDownLatch finished = new CountDownLatch(1);
    private @Nullable Runnable cancel;
    private boolean signalled;

    synchronized void onSignal(Runnable action) {
        cancel = action;
        if (signalled) {
            action.run();
        }
    }

    /** Says that the command has printed all it will, and returns whether no signal came. */
    synchronized boolean finish() {
        finished.countDown();
        return !signalled;
    }

    /** For the shutdown hook. The last word is said if the command does not get to say its own. */
    void windDown(Runnable lastWord) {
        Runnable action;
        synchronized (this) {
            signalled = true;
            action = cancel;
        }
        if (action != null) {
            action.run();
        }
        if (!Uninterruptibles.awaitUninterruptibly(finished, action == null ? Duration.ZERO : PATIENCE)) {
            lastWord.run();
        }
    }
}
