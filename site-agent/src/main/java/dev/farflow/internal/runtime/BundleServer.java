package dev.farflow.internal.runtime;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.rpc.Threads;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Sends one file to whoever connects. A Pod that has nothing but Bash gets the agent's jars and Java in this way, and
 * checks them against a digest. The file holds nothing secret.
 */
final class BundleServer {
    private BundleServer() {}

    /** Serves until the process ends, and returns the port. */
    static int start(Path file) throws IOException {
        ServerSocket server = new ServerSocket(0);
        Threads.POOL.execute(() -> {
            try (server) {
                while (true) {
                    Socket client = server.accept();
                    Threads.POOL.execute(() -> send(file, client));
                }
            } catch (IOException e) {
                System.err.println("the agent's files can no longer be served: " + Trees.describe(e));
            }
        });
        return server.getLocalPort();
    }

    private static void send(Path file, Socket client) {
        try (client) {
            Files.copy(file, client.getOutputStream());
        } catch (IOException e) {
            // The client sees that the digest is wrong.
        }
    }
}
