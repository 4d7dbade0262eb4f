package dev.farflow.internal.session;

import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.rpc.CallRouter;
import dev.farflow.internal.rpc.GatewayConnection;
import dev.farflow.internal.rpc.ProcessNames;
import dev.farflow.internal.rpc.ScriptCall;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.Logins;
import dev.farflow.internal.ssh.Sharing;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Another site's gateway, which a coordinator at a site dials. It also stands in for the SSH login to its host. */
public final class DirectGateway implements Login {
    private static final int CONNECT_MILLIS = 3000;
    private static final Duration RETRY = Duration.ofMillis(500);

    /** What comes of dialling. */
    public enum Answer {
        OPEN,
        /** The host is up and in reach, and nothing listens. */
        REFUSED,
        NONE
    }

    private final CallRouter router;
    private final Wire.Hop hop;
    private final Rpc.Epoch epoch;
    private @Nullable GatewayConnection connection;
    /** At any other of its addresses, a refusal may be another host's. */
    private volatile List<String> workingAddresses = List.of();

    DirectGateway(CallRouter router, Wire.Hop hop, Rpc.Epoch epoch) {
        this.router = router;
        this.hop = hop;
        this.epoch = epoch;
    }

    /** The address is host:port. */
    public static Answer dial(String address) {
        HostAndPort target = HostAndPort.fromString(address);
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(new InetSocketAddress(target.getHost(), target.getPort()), CONNECT_MILLIS);
            return Answer.OPEN;
        } catch (IOException e) {
            return String.valueOf(e.getMessage()).contains("refused") ? Answer.REFUSED : Answer.NONE;
        }
    }

    /**
     * Returns when the gateway obeys this coordinator.
     *
     * @throws SupersededException if it obeys a later one
     */
    synchronized void connect(Duration patience) throws IOException, InterruptedException {
        if (connection != null) {
            return;
        }
        connection = GatewayConnection.ofCoordinator(router, hop, epoch);
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            List<String> addresses = hop.getAddressesList();
            Map<String, Answer> answers =
                    ImmutableMap.copyOf(ParallelCalls.forAll(addresses, address -> Map.entry(address, dial(address))));
            try {
                router.ask(
                        call().setQueryFiles(Rpc.FileQuery.getDefaultInstance()).build());
                workingAddresses = addresses.stream()
                        .filter(address -> answers.get(address) == Answer.OPEN)
                        .toList();
                return;
            } catch (SupersededException e) {
                throw e;
            } catch (IOException e) {
                if (answers.values().stream().allMatch(Answer.REFUSED::equals) || System.nanoTime() - deadline > 0) {
                    throw cannotRestart();
                }
                Thread.sleep(RETRY.toMillis());
            }
        }
    }

    static IOException cannotRestart() {
        return new IOException(
                "its gateway has ended or is out of reach, and a coordinator at another site cannot start it again; the same run from home carries on");
    }

    /** Whether its host says that the process has gone. */
    boolean hasEnded() {
        return workingAddresses.stream().anyMatch(address -> dial(address) == Answer.REFUSED);
    }

    private Rpc.Call.Builder call() {
        return Rpc.Call.newBuilder().setEpoch(epoch).addHops(ProcessNames.hop(hop.getProcess()));
    }

    @Override
    public Process start(String script, Sharing sharing) throws IOException {
        try {
            return new ScriptCall(router.open(call().setScript(script).build()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    @Override
    public Login through(String node) {
        return Logins.behind(this, node);
    }

    @Override
    public Optional<String> hostName() {
        return Optional.empty();
    }

    @Override
    public synchronized void close() {
        if (connection != null) {
            connection.close();
        }
    }
}
