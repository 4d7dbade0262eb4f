package dev.farflow.internal.service;

import com.google.common.io.Closer;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** The running service. Closing it cancels its runs, and sends their end events to the open streams. */
public final class Service implements Closeable {
    private final Closer parts = Closer.create();
    private final LoopbackServer server;

    private Service(int port) {
        server = new LoopbackServer(port);
    }

    /** Returns once it listens. Messages for the operator go to {@code log}. */
    public static Service start(ServiceSettings settings, Consumer<String> log) throws IOException {
        Service service = new Service(settings.port());
        try {
            service.open(settings, log);
        } catch (IOException | RuntimeException e) {
            service.close();
            throw e;
        }
        return service;
    }

    private void open(ServiceSettings settings, Consumer<String> log) throws IOException {
        Root root = Root.at(settings.root());
        parts.register(FolderLock.tryTake(new StateFolder(root.ownFolder()))
                .orElseThrow(() -> new BadInputException(
                        "another service has the root " + settings.root() + "; use that one, or stop it")));
        BearerToken token =
                BearerToken.find(settings.tokenFile(), root.ownFolder().resolve("token"));
        Runs runs = new Runs(root, new RunArchive(root.ownFolder().resolve("runs")), settings.maxRuns(), log);
        Routes routes = new Routes(settings, token, runs, parts.register(emptyFileSystem(root)), log);
        parts.register(() -> server.stop(log));
        parts.register(runs);
        server.start(routes);
        log.accept("serving " + settings.root() + "; the token is in " + token.source());
    }

    /** The contents of an empty zip file. */
    private static FileSystem emptyFileSystem(Root root) throws IOException {
        Path zip = root.ownFolder().resolve("empty.zip");
        Files.deleteIfExists(zip);
        return FileSystems.newFileSystem(zip, Map.of("create", true));
    }

    public String address() {
        return server.address();
    }

    @Override
    public void close() throws IOException {
        parts.close();
    }
}
