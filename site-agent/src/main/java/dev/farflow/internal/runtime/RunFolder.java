package dev.farflow.internal.runtime;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Epochs;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.rpc.RpcServer;
import dev.farflow.internal.shell.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * The private folder of a gateway or node that was started through a login. The coordinator's scripts read its files to
 * find the process, and to learn which epoch it obeys.
 */
record RunFolder(Path path) {
    /** Writes {@code HOST PID PORT ADDRESS...}, which tells {@code start.sh} that the process is ready. */
    void writeAddress(RpcServer server) throws IOException {
        write(
                "address",
                Hosts.ownName() + " " + ProcessHandle.current().pid() + " " + server.port() + " "
                        + String.join(" ", server.addresses()));
    }

    void serveBundle() throws IOException {
        write("bundle-port", String.valueOf(BundleServer.start(path.resolve("bundle"))));
    }

    /** A failure, as on a full disk, is only logged: the process still refuses the calls of stale coordinators. */
    void writeEpoch(Rpc.Epoch epoch) {
        try {
            write("epoch", Epochs.format(epoch));
        } catch (IOException e) {
            System.err.println(Trees.describe(e));
        }
    }

    /** A later coordinator writes its epoch here before it kills the process to replace it. */
    Optional<Rpc.Epoch> readEpoch() {
        try {
            return Epochs.parse(Files.readString(path.resolve("epoch")));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private void write(String name, String line) throws IOException {
        Files.move(
                Files.writeString(path.resolve(name + ".new"), line + "\n"),
                path.resolve(name),
                StandardCopyOption.ATOMIC_MOVE);
    }
}
