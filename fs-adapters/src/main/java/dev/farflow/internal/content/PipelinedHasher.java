package dev.farflow.internal.content;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * The SHA-256 of one file. A large file is hashed on another thread, a batch at a time, while the caller reads and
 * writes the next batch. A small one never leaves the caller's thread.
 */
final class PipelinedHasher {
    /** Large enough to repay waking a thread. At most two batches are held. */
    private static final int BATCH_BYTES = 1 << 20;

    private static final Executor THREADS = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("hasher-%d")
            .build());

    private final Hasher hasher = Hashing.sha256().newHasher();
    private CompletableFuture<Void> earlier = CompletableFuture.completedFuture(null);
    private List<byte[]> batch = new ArrayList<>();
    private int batchBytes;

    /** The caller must not change the array afterwards. */
    void put(byte[] data) {
        batch.add(data);
        batchBytes += data.length;
        if (batchBytes >= BATCH_BYTES) {
            List<byte[]> full = batch;
            earlier.join();
            earlier = CompletableFuture.runAsync(() -> putAll(full), THREADS);
            batch = new ArrayList<>();
            batchBytes = 0;
        }
    }

    /** Call it once, at the file's end. */
    HashCode hash() {
        earlier.join();
        putAll(batch);
        return hasher.hash();
    }

    private void putAll(List<byte[]> pieces) {
        for (byte[] data : pieces) {
            hasher.putBytes(data);
        }
    }
}
