package dev.farflow.internal.cli;

import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.watch.FolderSource;
import dev.farflow.internal.watch.WatchServer;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine;

@CommandLine.Command(name = "watch", description = "Serves the report as a live page, on loopback, until Ctrl-C.")
final class WatchCommand implements Subcommand {
    @CommandLine.Option(names = "--port", paramLabel = "N", description = "The port (default: any free one).")
    int port;

    @CommandLine.Mixin
    StateOption stateOption;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        StateFolder state = stateOption.state(invocation.folder(), invocation);
        CountDownLatch signalled = new CountDownLatch(1);
        invocation.interrupts().onSignal(signalled::countDown);
        try (FolderSource source = new FolderSource(state);
                WatchServer server = new WatchServer(port, source, invocation.console()::error)) {
            invocation.console().error("watching " + state.path() + " until Ctrl-C; open this address:");
            invocation.console().print(server.address());
            signalled.await();
        }
        return Main.INTERRUPTED;
    }
}
