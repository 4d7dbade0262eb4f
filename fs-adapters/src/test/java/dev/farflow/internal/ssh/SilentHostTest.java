package dev.farflow.internal.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Separate from {@link SshLoginTest}, since it has to wait for the keep-alives to time out. */
@Tag("servers")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SilentHostTest {
    @Test
    void silenceEndsReadersAndBlockedWritersWithEitherClient(@TempDir Path home) throws Exception {
        Path key = PrivateSshd.generateKey(home.resolve("key"), "ed25519", "");
        try (PrivateSshd server = new PrivateSshd(home.resolve("sshd"), Path.of(key + ".pub"));
                PrivateSshd healthy = new PrivateSshd(home.resolve("healthy"), Path.of(key + ".pub"))) {
            Path knownHosts =
                    Files.writeString(home.resolve("known_hosts"), server.knownHostsLine() + healthy.knownHostsLine());
            Path file = Files.writeString(
                    home.resolve("config"), "IdentityFile " + key + "\nUserKnownHostsFile " + knownHosts);
            SshConfig config = new SshConfig(file, Map.of("HOME", home.toString(), "PATH", "/usr/bin:/bin"));
            try (Login builtIn = new BuiltInLogin("127.0.0.1:" + server.port, config);
                    Login openSsh = new OpenSshLogin("127.0.0.1:" + server.port, config);
                    Login paused = new BuiltInLogin("127.0.0.1:" + healthy.port, config)) {
                int size = 2 * ReceiveBuffer.CAPACITY_BYTES;
                Process unread = paused.start("head -c " + size + " /dev/zero");
                while (unread.getInputStream().available() < ReceiveBuffer.CAPACITY_BYTES) {
                    Thread.sleep(5);
                }
                List<Process> scripts = List.of(builtIn.start("cat"), openSsh.start("cat"));

                server.freezeConnections();

                for (Process script : scripts) {
                    assertThatThrownBy(() -> script.getOutputStream().write(new byte[8 << 20]))
                            .isInstanceOf(IOException.class);
                    assertThat(script.getInputStream().read()).isEqualTo(-1);
                    assertThat(script.waitFor()).isEqualTo(255);
                }
                // This connection has received nothing for even longer, but only because its reader paused.
                assertThat(unread.getInputStream().readAllBytes().length).isEqualTo(size);
                assertThat(unread.waitFor()).isZero();
            }
        }
    }
}
