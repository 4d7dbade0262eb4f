package dev.farflow.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Rpc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The entry point on a remote host. Its arguments are {@code TICKET} for a gateway, or {@code TICKET NODE}. */
public final class AgentMain {
    private AgentMain() {}

    public static void main(String[] args) throws InterruptedException {
        try {
            Path ticket = Path.of(args[0]);
            Rpc.AgentConfig config = Rpc.AgentConfig.parseFrom(Files.readAllBytes(ticket));
            serve(
                    config,
                    args.length > 1 ? Integer.parseInt(args[1]) : 1,
                    config.getExitScript().isEmpty() ? null : new RunFolder(requireNonNull(ticket.getParent())));
        } catch (IOException e) {
            System.err.println(Trees.describe(e));
            System.exit(1);
        }
        System.exit(0);
    }

    /**
     * Serves as a node until the coordinator shuts it down. The process must then exit, which stops its tasks.
     *
     * @param ordinal which of the site's nodes to be, from 1
     */
    public static void serveAsNode(Rpc.AgentConfig config, int ordinal) throws IOException, InterruptedException {
        serve(config, ordinal, null);
    }

    private static void serve(Rpc.AgentConfig config, int ordinal, @Nullable RunFolder folder)
            throws IOException, InterruptedException {
        AgentProcess process = new AgentProcess(config, nodeOf(config, ordinal), folder);
        AtomicBoolean serving = new AtomicBoolean(true);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (serving.get()) {
                System.err.println("it was told to stop by a signal, as from kill or a limit of the host");
            }
            cleanUp(process, config.getExitScript());
        }));
        try {
            process.serve();
        } finally {
            serving.set(false);
        }
    }

    /** The number of the node that the process is, if it is not only a gateway. */
    private static OptionalInt nodeOf(Rpc.AgentConfig config, int ordinal) {
        if (config.hasGateway() || config.getSingleHost()) {
            return OptionalInt.of(config.getFirstNode() + ordinal - 1);
        }
        return config.getLoginNode()
                ? OptionalInt.of(config.getFirstNode() + config.getNodesCount() - 1)
                : OptionalInt.empty();
    }

    private static void cleanUp(AgentProcess process, String exitScript) {
        try {
            process.reportUnexpectedExit();
            process.close();
            if (!exitScript.isEmpty()) {
                ProcessBuilder bash = new ProcessBuilder("bash", "--norc", "-p", "-c", exitScript, "exit-script");
                if (!process.wasShutDown()) {
                    bash.command().add("keep-log");
                }
                bash.inheritIO().start().onExit().join();
            }
        } catch (IOException e) {
            System.err.println(Trees.describe(e));
        }
    }
}
