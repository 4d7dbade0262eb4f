package dev.farflow.internal.ssh;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Bash on this machine, or wherever a command on this machine starts it. */
final class LocalLogin implements Login {
    private final SshConfig config;
    private final Processes processes = new Processes();

    private final List<String> prefix;
    private final String name;

    LocalLogin(SshConfig config) {
        this(config, List.of(), "this machine");
    }

    LocalLogin(SshConfig config, List<String> prefix, String name) {
        this.config = config;
        this.prefix = prefix;
        this.name = name;
    }

    @Override
    public Process start(String script, Sharing sharing) throws IOException {
        return Handshake.load(
                processes.adopt(config.launch(Stream.concat(prefix.stream(), Handshake.ARGUMENTS.stream())
                        .toList())),
                script,
                name);
    }

    @Override
    public Login through(String node) {
        return new NodeLogin(this, node, config, () -> config.settingsFor(Destination.parse(node)));
    }

    @Override
    public Optional<String> hostName() {
        return Optional.empty();
    }

    @Override
    public void close() {
        processes.close();
    }
}
