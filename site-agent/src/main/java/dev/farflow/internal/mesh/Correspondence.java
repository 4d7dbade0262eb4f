package dev.farflow.internal.mesh;

import dev.farflow.internal.protocol.Mesh;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One end of an exchange in which each frame arrives once and in order, however often the pipe beneath it breaks. */
public final class Correspondence {
    private final Deque<Mesh.Frame> unacknowledged = new ArrayDeque<>();
    private final Deque<Mesh.Frame> unsent = new ArrayDeque<>();
    private final Object delivery = new Object();
    private long posted;
    private volatile long received;
    private @Nullable Pipe current;

    /** Never blocks. */
    public synchronized void post(Mesh.Frame.Builder frame) {
        Mesh.Frame numbered = frame.setNumber(++posted).build();
        unacknowledged.add(numbered);
        unsent.add(numbered);
        notifyAll();
    }

    /** Uses the pipe in place of any other, and hands over what arrives, until the far end finishes. */
    public void carry(Pipe pipe, Consumer<Mesh.Frame> handler) throws IOException, InterruptedException {
        use(pipe);
        Threads.POOL.execute(() -> sendOver(pipe));
        try {
            for (Mesh.Frame frame = pipe.receive(); frame != null; frame = pipe.receive()) {
                acknowledge(frame.getAcknowledged());
                synchronized (delivery) {
                    if (frame.getNumber() == received + 1) {
                        received = frame.getNumber();
                        handler.accept(frame);
                    }
                }
            }
        } finally {
            release(pipe);
        }
    }

    /** Cuts off the pipe that is in use, if any. */
    public void hangUp() {
        use(null);
    }

    private synchronized void use(@Nullable Pipe pipe) {
        if (current != null) {
            current.close();
        }
        current = pipe;
        unsent.clear();
        unsent.addAll(unacknowledged);
        notifyAll();
    }

    private synchronized void release(Pipe pipe) {
        if (pipe.equals(current)) {
            current = null;
            notifyAll();
        }
    }

    private synchronized void acknowledge(long count) {
        while (!unacknowledged.isEmpty() && unacknowledged.element().getNumber() <= count) {
            unacknowledged.remove();
        }
    }

    private void sendOver(Pipe pipe) {
        try {
            for (Mesh.Frame frame = nextFor(pipe); frame != null; frame = nextFor(pipe)) {
                pipe.send(frame.toBuilder().setAcknowledged(received));
            }
        } catch (IOException | InterruptedException e) {
            // The receiving thread finds the pipe broken too.
        }
    }

    private synchronized Mesh.@Nullable Frame nextFor(Pipe pipe) throws InterruptedException {
        while (pipe.equals(current) && unsent.isEmpty()) {
            wait();
        }
        return pipe.equals(current) ? unsent.remove() : null;
    }
}
