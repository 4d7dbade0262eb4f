package dev.farflow.internal.ssh;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A real sshd on loopback, with its own host keys and its own home for the user. */
public final class PrivateSshd implements AutoCloseable {
    public final Path home;
    public final int port;
    private final ReservedPort reserved = new ReservedPort();
    private final Path folder;
    private final Process sshd;

    /** The settings come first in its config, so they win. */
    public PrivateSshd(Path folder, Path authorizedKeys, String... settings) throws IOException {
        this.folder = folder;
        home = Files.createDirectories(folder.resolve("home"));
        port = reserved.number;
        generateKey(folder.resolve("ed25519"), "ed25519", "");
        generateKey(folder.resolve("ecdsa"), "ecdsa", "");
        // ssh ignores $HOME, so only a wrapper keeps the one that runs on this host away from the real ~/.ssh.
        Path ssh = Files.createDirectories(home.resolve("bin")).resolve("ssh");
        Files.writeString(ssh, "#!/bin/sh\nexec /usr/bin/ssh -F \"$HOME/ssh_config\" \"$@\"\n");
        assertThat(ssh.toFile().setExecutable(true)).isTrue();
        Path config = Files.writeString(
                folder.resolve("sshd_config"),
                String.join("\n", settings) + """

                ListenAddress 127.0.0.1:%d
                HostKey %2$s/ed25519
                HostKey %2$s/ecdsa
                AuthorizedKeysFile %3$s
                SetEnv HOME=%4$s PATH=%4$s/bin:/usr/bin:/bin
                AllowTcpForwarding no
                PasswordAuthentication no
                KbdInteractiveAuthentication no
                PermitUserRC no
                StrictModes no
                PidFile none
                Subsystem sftp internal-sftp
                """.formatted(port, folder, authorizedKeys, home));
        if (System.getProperty("user.name").equals("root")) {
            Files.createDirectories(Path.of("/run/sshd"));
        }
        sshd = new ProcessBuilder("/usr/sbin/sshd", "-D", "-e", "-f", config.toString()).start();
        BufferedReader log = sshd.errorReader();
        assertThat(log.readLine()).startsWith("Server listening");
        Processes.inBackground("sshd-log", () -> log.transferTo(Writer.nullWriter()));
    }

    public static Path generateKey(Path file, String type, String passphrase) throws IOException {
        Files.createDirectories(file.getParent());
        keygen("-t", type, "-a", "1", "-N", passphrase, "-C", file.getFileName().toString(), "-f", file.toString());
        return file;
    }

    public static void keygen(String... arguments) throws IOException {
        Processes.finish(
                new ProcessBuilder(Stream.concat(Stream.of("ssh-keygen", "-q"), Stream.of(arguments))
                                .toList())
                        .start(),
                InputStream.nullInputStream());
    }

    String hostKey(String type) throws IOException {
        return Files.readString(folder.resolve(type + ".pub"));
    }

    public String knownHostsLine() throws IOException {
        return "[127.0.0.1]:" + port + " " + hostKey("ed25519");
    }

    /** Leaves every connection open but silent, as a cut link does. */
    void freezeConnections() throws IOException {
        String ids =
                sshd.descendants().map(process -> Long.toString(process.pid())).collect(Collectors.joining(" "));
        try (Login local = Logins.local()) {
            local.run("kill -STOP " + ids, InputStream.nullInputStream());
        }
    }

    /** Ends every connection, and goes on listening. */
    public void dropConnections() {
        sshd.descendants().toList().forEach(ProcessHandle::destroyForcibly);
    }

    /** The ids of the processes that serve its connections. */
    public List<Long> sessions() {
        return sshd.descendants().map(ProcessHandle::pid).toList();
    }

    @Override
    public void close() throws IOException {
        dropConnections();
        sshd.destroyForcibly();
        reserved.close();
    }
}
