package dev.farflow.internal.ssh;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;

/**
 * A port on loopback that the kernel gives to no one else. It refuses connections until a server is told to listen
 * there, which takes {@code SO_REUSEADDR}.
 */
public final class ReservedPort implements Closeable {
    public final int number;
    private final Socket socket = new Socket();

    public ReservedPort() throws IOException {
        socket.setReuseAddress(true);
        socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        number = socket.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
