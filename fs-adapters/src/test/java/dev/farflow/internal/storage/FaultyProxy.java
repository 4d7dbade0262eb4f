package dev.farflow.internal.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP proxy on loopback that passes requests on to one port, unless a test's fault answers in its place. */
final class FaultyProxy implements AutoCloseable {
    /** The whole response, for a request's head; {@code server} passes the request on and gives the real one. */
    interface Fault {
        String answer(String head, Callable<String> server) throws Exception;
    }

    final List<String> requests = new CopyOnWriteArrayList<>();

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int target;
    private volatile Fault fault = (head, server) -> server.call();

    FaultyProxy(int target) throws IOException {
        this.target = target;
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                threads.submit(() -> serve(client));
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Applies a fault to the next requests whose first line has a match of the pattern, up to that many. */
    void inject(String pattern, int times, Fault injected) {
        Fault others = fault;
        AtomicInteger left = new AtomicInteger(times);
        fault = (head, server) -> Pattern.compile(pattern)
                                .matcher(head.lines().findFirst().orElseThrow())
                                .find()
                        && left.getAndDecrement() > 0
                ? injected.answer(head, server)
                : others.answer(head, server);
    }

    static String reply(int status, String body) {
        return "HTTP/1.1 %d Status\r\nContent-Length: %d\r\n\r\n%s".formatted(status, body.length(), body);
    }

    static Fault error(int status, String code) {
        return (head, server) -> reply(status, "<Error><Code>" + code + "</Code></Error>");
    }

    private boolean serve(Socket client) throws Exception {
        try (client) {
            InputStream in = new BufferedInputStream(client.getInputStream());
            StringBuilder head = new StringBuilder();
            while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
                head.append((char) in.readNBytes(1)[0]);
            }
            Matcher length = Pattern.compile("Content-Length: (\\d+)").matcher(head);
            byte[] body = in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
            requests.add(head.toString());
            String response = fault.answer(head.toString(), () -> pass(head.toString(), body));
            client.getOutputStream()
                    .write(response.replaceFirst("\r\n", "\r\nProxy-Connection: close\r\n")
                            .getBytes(ISO_8859_1));
            return true;
        }
    }

    private String pass(String head, byte[] body) throws IOException {
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
            String direct = head.replaceFirst(" http://[^/]+", " ").replaceFirst("\r\n", "\r\nConnection: close\r\n");
            // In one write: a server that refuses the head resets the connection if a small body comes after it.
            server.getOutputStream().write(Bytes.concat(direct.getBytes(ISO_8859_1), body));
            return new String(server.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
