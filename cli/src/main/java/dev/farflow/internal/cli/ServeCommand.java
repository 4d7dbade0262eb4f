package dev.farflow.internal.cli;

import dev.farflow.internal.service.Service;
import dev.farflow.internal.service.ServiceSettings;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.SitesFile;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(
        name = "serve",
        description = "Plans and runs workflows for other programs, over HTTP on loopback.")
final class ServeCommand implements Subcommand {
    private static final long LARGEST_REQUEST_LIMIT = 1_000_000_000;

    @CommandLine.Option(
            names = "--root",
            paramLabel = "DIR",
            description = "The folder below which all runs stay. Required.")
    @Nullable
    Path root;

    @CommandLine.Option(
            names = "--port",
            paramLabel = "N",
            description = "0 picks a free one (default: ${DEFAULT-VALUE}).")
    int port = 8642;

    @CommandLine.Option(names = "--sites", paramLabel = "FILE", description = "The sites for requests that give none.")
    @Nullable
    Path sites;

    @CommandLine.Option(
            names = "--token-file",
            paramLabel = "FILE",
            description =
                    "Holds the bearer token, and is made if absent (default: the variable FARFLOW_TOKEN, or else .farflow-serve/token in the root).")
    @Nullable
    Path tokenFile;

    @CommandLine.Option(
            names = "--max-request",
            paramLabel = "SIZE",
            description = "The largest request body (default: ${DEFAULT-VALUE}).")
    String maxRequest = "16MB";

    @CommandLine.Option(
            names = "--max-runs",
            paramLabel = "N",
            description = "The most runs at a time (default: ${DEFAULT-VALUE}).")
    int maxRuns = 4;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        CountDownLatch signalled = new CountDownLatch(1);
        invocation.interrupts().onSignal(signalled::countDown);
        try (Service service = Service.start(settings(invocation), invocation.console()::error)) {
            invocation.console().print(service.address());
            signalled.await();
        }
        return Main.INTERRUPTED;
    }

    private ServiceSettings settings(Invocation invocation) {
        long maxBytes = Units.parseBytes(maxRequest);
        if (root == null || !Files.isDirectory(invocation.resolve(root))) {
            throw new BadInputException("--root must name a folder that exists, below which all runs will stay");

        } else if (maxBytes < 1 || maxBytes > LARGEST_REQUEST_LIMIT) {
            throw new BadInputException("--max-request must be from 1 byte to 1GB, not " + maxRequest);
        } else if (maxRuns < 1) {
            throw new BadInputException("--max-runs must be at least 1, not " + maxRuns);
        }
        return new ServiceSettings(
                invocation.resolve(root),
                port,
                sites == null ? Platform.local() : SitesFile.read(invocation.resolve(sites)),
                tokenFile == null ? null : invocation.resolve(tokenFile),
                (int) maxBytes,
                maxRuns);
    }
}
