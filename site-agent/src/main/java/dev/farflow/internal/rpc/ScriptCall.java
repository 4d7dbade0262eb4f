package dev.farflow.internal.rpc;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import dev.farflow.internal.content.BulkInputStream;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.Logins;
import dev.farflow.internal.ssh.StderrTail;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A Bash script that runs on a gateway's host, with its streams carried by a call. This object is the caller's end. */
public final class ScriptCall extends Process {
    private static final int BUFFER_BYTES = 64 * 1024;
    /** As from {@code ssh}. */
    private static final int CONNECTION_LOST = 255;

    private final CallStream call;
    /** An empty one is the end. The scripts print little, so this needs no bound. */
    private final BlockingQueue<ByteString> output = new LinkedBlockingQueue<>();

    private final CompletableFuture<Rpc.ScriptExit> exit = new CompletableFuture<>();
    private final InputStream stdout = concatenated(() -> Uninterruptibles.takeUninterruptibly(output));
    private final OutputStream stdin = new Input();

    /** The call has been opened with the script. */
    public ScriptCall(CallStream call) {
        this.call = call;
        Threads.POOL.execute(this::receive);
    }

    /** The gateway's end. */
    public static void serve(String script, CallStream caller) throws IOException, InterruptedException {
        try (Login here = Logins.local()) {
            Process bash = here.start(script);
            StderrTail errors = new StderrTail(bash);
            Threads.POOL.execute(() -> feed(caller, bash));
            byte[] buffer = new byte[BUFFER_BYTES];
            InputStream printed = bash.getInputStream();
            for (int count = printed.read(buffer); count > 0; count = printed.read(buffer)) {
                caller.send(Rpc.Frame.newBuilder().setData(ByteString.copyFrom(buffer, 0, count)));
            }
            caller.send(Rpc.Frame.newBuilder()
                    .setExit(Rpc.ScriptExit.newBuilder()
                            .setStatus(bash.waitFor())
                            .setErrors(errors.text())));
        }
    }

    private static void feed(CallStream caller, Process bash) {
        try (OutputStream input = bash.getOutputStream()) {
            for (ByteString data = caller.answer().getData();
                    !data.isEmpty();
                    data = caller.answer().getData()) {
                data.writeTo(input);
                input.flush();
            }
        } catch (IOException | InterruptedException e) {
            // As over SSH, the script sees the end of its input.
        }
    }

    private void receive() {
        try (call) {
            Rpc.Frame frame = call.answer();
            for (; !frame.hasExit(); frame = call.answer()) {
                output.add(frame.getData());
            }
            exit.complete(frame.getExit());
        } catch (IOException | InterruptedException e) {
            exit.complete(Rpc.ScriptExit.newBuilder()
                    .setStatus(CONNECTION_LOST)
                    .setErrors(String.valueOf(e.getMessage()))
                    .build());
        } finally {
            output.add(ByteString.EMPTY);
        }
    }

    /** The pieces in a row, up to the first empty one. */
    private static InputStream concatenated(Supplier<ByteString> pieces) {
        return new BulkInputStream() {
            private InputStream piece = InputStream.nullInputStream();
            private boolean ended;

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                if (piece.available() == 0 && !ended) {
                    piece = pieces.get().newInput();
                    ended = piece.available() == 0;
                }
                return ended ? -1 : piece.read(bytes, offset, length);
            }
        };
    }

    private final class Input extends OutputStream {
        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (length > 0) {
                send(ByteString.copyFrom(bytes, offset, length));
            }
        }

        @Override
        public void close() throws IOException {
            send(ByteString.EMPTY);
        }

        private void send(ByteString data) throws IOException {
            try {
                call.send(Rpc.Frame.newBuilder().setData(data));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            }
        }
    }

    @Override
    public OutputStream getOutputStream() {
        return stdin;
    }

    @Override
    public InputStream getInputStream() {
        return stdout;
    }

    @Override
    public InputStream getErrorStream() {
        AtomicBoolean given = new AtomicBoolean();
        return concatenated(
                () -> given.getAndSet(true) ? ByteString.EMPTY : exit.join().getErrorsBytes());
    }

    @Override
    public int waitFor() throws InterruptedException {
        try {
            return exit.get().getStatus();
        } catch (ExecutionException e) {
            throw new IllegalStateException("the exit is never exceptional", e);
        }
    }

    @Override
    public int exitValue() {
        if (!exit.isDone()) {
            throw new IllegalThreadStateException("the script has not ended");
        }
        return exit.join().getStatus();
    }

    @Override
    public void destroy() {
        call.close();
    }
}
