package dev.farflow.internal.journal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.core.Waits;
import dev.farflow.internal.state.EnquiryServer;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test's thread plays the scheduling thread, and holds the folder's lock as a run does. */
class LiveCopyTest {
    private static final List<Waits.Wait> WAITS =
            List.of(new Waits.Wait("a", "running", "on local-1"), new Waits.Wait("b", "waiting", "for a"));

    private final Closer closer = Closer.create();
    private StateFolder state;
    private Journal journal;
    private volatile LiveCopy.Unfinished unfinished = LiveCopy.Unfinished.NONE;

    @BeforeEach
    void beginRun(@TempDir Path folder) throws IOException {
        state = new StateFolder(folder);
        closer.register(FolderLock.takeForRun(state, "flow"));
        journal = closer.register(Journal.open(state));
        closer.register(EnquiryServer.start(state, (enquiry, file) -> LiveCopy.write(journal, unfinished, file)));
    }

    @AfterEach
    void endRun() throws IOException {
        closer.close();
    }

    private <T> Future<T> ask(Journal.Query<T> query) {
        FutureTask<T> reader =
                new FutureTask<>(() -> Journal.consult(state, query).orElseThrow());
        new Thread(reader).start();
        return reader;
    }

    @Test
    void aReaderIsAnsweredBeforeSchedulingHasBegun() throws Exception {
        ViewTable.addDelivery(journal, "result", "1");
        journal.commit();

        assertThat(ask(Journal::isLive).get()).isTrue();
        assertThat(ask(History::deliveries).get()).containsOnlyKeys("result");
        assertThat(state.enquiries()).isEmptyDirectory();
    }

    @Test
    void theCopyHasTheUnfinishedTasks() throws Exception {
        unfinished = new LiveCopy.Unfinished(WAITS, 0);

        assertThat(ask(copy -> new RunQueries(copy).waits()).get()).isEqualTo(WAITS);
    }

    @Test
    void aReaderThatNeverFinishesHoldsUpNoCommit() throws Exception {
        CountDownLatch reading = new CountDownLatch(1);
        CountDownLatch committed = new CountDownLatch(1);
        Future<Map<String, String>> reader = ask(copy -> {
            History.deliveries(copy);
            reading.countDown();
            Uninterruptibles.awaitUninterruptibly(committed);
            return History.deliveries(copy);
        });
        reading.await();

        ViewTable.addDelivery(journal, "result", "1");
        journal.commit();
        committed.countDown();

        assertThat(reader.get()).isEmpty();
    }

    @Test
    void commitsGoOnWhileALargeJournalIsCopiedAndTheCopyHasThemWhole() throws Exception {
        journal.write("INSERT INTO views VALUES (1, zeroblob(5000000), 0)");
        journal.commit();
        Path copy = state.path().resolve("copy");
        FutureTask<Boolean> copying = new FutureTask<>(() -> {
            journal.copyTo(copy, 60_000);
            return true;
        });
        Thread copier = new Thread(copying);
        copier.start();
        while (copier.getState() != Thread.State.TIMED_WAITING && !copying.isDone()) {
            Thread.sleep(1);
        }

        // The copy has begun, so it can have these only if they were let in between its steps.
        for (int i = 0; i < 3; i++) {
            ViewTable.addDelivery(journal, "result" + i, "1");
            journal.write("INSERT INTO appends VALUES (?, 0)", "result" + i);
            journal.commit();
        }

        copier.interrupt();
        copying.get();
        try (Database copied = Database.open(copy)) {
            assertThat(copied.texts("PRAGMA integrity_check")).containsExactly("ok");
            assertThat(copied.texts("SELECT path FROM deliveries"))
                    .hasSize(3)
                    .isEqualTo(copied.texts("SELECT path FROM appends"));
        }
    }
}
