package dev.farflow.internal.remote;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.login.Login;
import dev.farflow.internal.login.LoginRefusedException;
import dev.farflow.internal.mesh.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Leads each connection to a private Unix socket on to a site's gateway, through a command on the login host. */
final class Tunnel implements AutoCloseable {
    private static final int BUFFER_BYTES = 128 * 1024;
    private static final int GATEWAY_GONE = 3;

    private final Login login;
    private final Script bridge;
    private final Path folder = Files.createTempDirectory("farflow");
    private final ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    private final CompletableFuture<String> collapse = new CompletableFuture<>();

    Tunnel(Login login, Starter.Started gateway) throws IOException {
        this.login = login;
        bridge = new Script()
                .set("host", gateway.host())
                .set("port", gateway.port())
                .include("bridge.sh");
        listener.bind(UnixDomainSocketAddress.of(socket()));
        Threads.POOL.execute(this::acceptAll);
    }

    Path socket() {
        return folder.resolve("gateway");
    }

    /** Completes, with the reason, once connecting again cannot help. */
    CompletableFuture<String> collapse() {
        return collapse;
    }

    private void acceptAll() {
        try {
            while (true) {
                SocketChannel connection = listener.accept();
                Threads.POOL.execute(() -> carry(connection));
            }
        } catch (IOException e) {
            // It has been closed.
        }
    }

    private void carry(SocketChannel connection) {
        try (connection) {
            Process far = login.start(bridge.toString());
            try {
                Threads.POOL.execute(() -> send(connection, far));
                receive(far, connection);
                if (far.waitFor(1, TimeUnit.SECONDS) && far.exitValue() == GATEWAY_GONE) {
                    collapse.complete("Farflow's process on the login host has ended");
                }
            } finally {
                far.destroy();
            }
        } catch (LoginRefusedException e) {
            collapse.complete(String.valueOf(e.getMessage()));
        } catch (IOException | InterruptedException e) {
            // The uplink connects again.
        }
    }

    // Not through streams on the channel, of which Java 17 lets only one block at a time.
    private static void send(SocketChannel from, Process far) {
        ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
        try (OutputStream to = far.getOutputStream()) {
            while (from.read(buffer.clear()) >= 0) {
                to.write(buffer.array(), 0, buffer.position());
                to.flush();
            }
        } catch (IOException e) {
            // The other direction ends too.
        }
    }

    private static void receive(Process far, SocketChannel to) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count = far.getInputStream().read(buffer);
                count >= 0;
                count = far.getInputStream().read(buffer)) {
            to.write(ByteBuffer.wrap(buffer, 0, count));
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        Trees.tidyAway(folder);
    }
}
