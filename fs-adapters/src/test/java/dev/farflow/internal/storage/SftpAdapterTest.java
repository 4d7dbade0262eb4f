package dev.farflow.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchIOException;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.ssh.PrivateSshd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("servers")
class SftpAdapterTest extends WritableAdapterContract {
    private static final List<PrivateSshd> SERVERS = new ArrayList<>();

    @TempDir
    static Path keys;

    private static Path key;
    private static PrivateSshd sshd;
    private static SftpAdapter adapter;

    @TempDir
    Path remote;

    @BeforeAll
    static void start() throws IOException {
        key = PrivateSshd.generateKey(keys.resolve("key"), "ed25519", "");
        sshd = server("TrustedUserCAKeys " + key + ".pub");
        adapter = new SftpAdapter(environment(keys, "IdentityFile " + key));
    }

    @AfterAll
    static void stop() throws IOException {
        for (PrivateSshd server : SERVERS) {
            server.close();
        }
    }

    /** Starts a server that accepts the key and is a known host. */
    private static PrivateSshd server(String... settings) throws IOException {
        PrivateSshd server = new PrivateSshd(Files.createTempDirectory(keys, "sshd"), Path.of(key + ".pub"), settings);
        SERVERS.add(server);
        Files.writeString(
                keys.resolve("known_hosts"),
                server.knownHostsLine(),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        return server;
    }

    /** Writes an ssh config that knows the servers but names no key of its own. Returns the user's environment. */
    private static Map<String, String> environment(Path home, String... config) throws IOException {
        Files.writeString(Files.createDirectories(home.resolve(".ssh")).resolve("config"), """
                %s
                Host *
                  IdentityFile ~/absent
                  UserKnownHostsFile %s/known_hosts
                  GlobalKnownHostsFile /dev/null
                """.formatted(
                        String.join("\n", config), keys));
        return Map.of("HOME", home.toString(), "PATH", "/usr/bin:/bin");
    }

    private SftpAdapter adapterWith(String... config) throws IOException {
        return new SftpAdapter(environment(local, config));
    }

    @Override
    FileSystemAdapter adapter() {
        return adapter;
    }

    @Override
    Address at(String name) {
        return at(sshd, name);
    }

    private Address at(PrivateSshd server, String name) {
        return Address.parse("sftp://127.0.0.1:" + server.port + remote + "/own")
                .resolve(name);
    }

    private Address folderOn(String authority) {
        return new Address("sftp", authority, remote + "/own");
    }

    @Test
    void threadsTakeTurnsWhereTheServerAllowsOneSession() throws Exception {
        PrivateSshd narrow = server("MaxSessions 1");
        Path file = Files.writeString(local.resolve("file"), "text");
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<Object>> uploads = IntStream.range(0, 14)
                .mapToObj(i -> threads.submit(() -> {
                    adapter.upload(file, at(narrow, "new/" + i), null);
                    return null;
                }))
                .toList();
        threads.shutdown();
        for (Future<Object> upload : uploads) {
            upload.get();
        }

        assertThat(adapter.list(at("new"))).hasSize(14);
    }

    @Test
    void aRequestAfterAFailedOneWaitsForTheServerToFreeItsSession() throws IOException {
        store("file", "text");
        Volume volume = adapter.connect("127.0.0.1:" + server("MaxSessions 1").port);

        for (int i = 0; i < 10; i++) {
            assertThatIOException().isThrownBy(() -> volume.makeDirectory(remote + "/own", 0700));
            assertThat(volume.children(remote + "/own")).hasSize(1);
        }
    }

    @Test
    void saysSoWhenTheServerOpensNoSession() throws IOException {
        PrivateSshd shut = server("MaxSessions 0");

        assertThatIOException()
                .isThrownBy(() -> adapter.list(at(shut, "")))
                .withMessageContaining("accepts the login but opens no SFTP session");
    }

    @Test
    void worksWhereTheServerAllowsOnlySftp() throws IOException {
        store("file", "text");

        assertThat(adapter.list(at(server("ForceCommand internal-sftp"), ""))).containsExactly("file");
    }

    @Test
    void aStoppedServerIsNamedAndCanBeUsedOnceItGoesOn() throws Exception {
        store("file", "text");
        PrivateSshd server = server();
        Address file = at(server, "file");
        Version version = adapter.identify(file);

        Stalls.whileStopped(
                server.sessions(), () -> Stalls.expectStall(adapter, file, watched -> watched.identify(file)));

        assertThat(adapter.identify(file)).isEqualTo(version);
    }

    @Test
    void aPipeIsLeftOutOfTheChildrenAndIsNotRead() throws Exception {
        store("file", "text");
        assertThat(new ProcessBuilder("mkfifo", at("pipe").path()).start().waitFor())
                .isZero();

        assertThat(adapter.children(at(""))).containsOnlyKeys("file");
        assertThatIOException().isThrownBy(() -> fetch(at("pipe"))).withMessageContaining("not a plain file");
    }

    @Test
    void pathsStartAtTheRoot() throws IOException {
        store("file", "text");

        assertThat(remote.resolve("own/file")).hasContent("text");
    }

    @Test
    void refusesAChangedHostKeyAndAnUnknownOneUnlessTheUserAcceptsNewOnes() throws IOException {
        store("file", "text");
        Path knownHosts = local.resolve("known_hosts");
        String config = "IdentityFile " + key + "\nUserKnownHostsFile " + knownHosts;
        String acceptNew = "StrictHostKeyChecking accept-new";

        Files.writeString(knownHosts, "[127.0.0.1]:" + sshd.port + " " + Files.readString(Path.of(key + ".pub")));
        assertThatIOException()
                .isThrownBy(() -> adapterWith(config, acceptNew).list(at("")))
                .withMessageContaining("has changed");
        Files.delete(knownHosts);
        assertThatIOException()
                .isThrownBy(() -> adapterWith(config).list(at("")))
                .withMessageContaining("is unknown");
        assertThat(adapterWith(config, acceptNew).list(at(""))).containsExactly("file");
        assertThat(adapterWith(config).list(at(""))).containsExactly("file");
    }

    @Test
    void saysSoWhenNoKeyOpensTheServer() {
        assertThatIOException()
                .isThrownBy(() -> adapterWith().list(at("")))
                .withMessageContainingAll("refused the login", "no key to try");
    }

    @Test
    void followsTheUsersConfigurationUnlessTheAddressSaysOtherwise() throws IOException {
        store("file", "text");
        SftpAdapter configured = adapterWith("""
                Host other
                  User nobody
                  Port 1
                Host *
                  HostName 127.0.0.1
                  Port %d
                  IdentityFile "%s"
                """.formatted(sshd.port, key));

        for (String authority : List.of("alias", System.getProperty("user.name") + "@other:" + sshd.port)) {
            assertThat(configured.list(folderOn(authority))).containsExactly("file");
        }
    }

    @Test
    void followsIncludeMatchAndProxyCommand() throws IOException {
        store("file", "text");
        Path proxy = Files.writeString(
                local.resolve("proxy"), "touch ~/proxied; exec 3<>/dev/tcp/$1/$2; cat <&3 & exec cat >&3");
        Path included = Files.writeString(local.resolve("included"), """
                Match originalhost other
                  User nobody
                Match originalhost archive
                  Port %d
                  ProxyCommand bash %s %%h %%p
                """.formatted(sshd.port, proxy));

        assertThat(adapterWith("HostName 127.0.0.1", "IdentityFile " + key, "Include " + included)
                        .list(folderOn("archive")))
                .containsExactly("file");
        assertThat(local.resolve("proxied")).exists();
    }

    @Test
    void logsInWithACertificate() throws IOException {
        store("file", "text");
        Path certified = PrivateSshd.generateKey(local.resolve("key"), "ed25519", "");
        PrivateSshd.keygen("-s", key.toString(), "-I", "me", "-n", System.getProperty("user.name"), certified + ".pub");
        Files.move(local.resolve("key-cert.pub"), local.resolve("issued"));

        assertThat(adapterWith("IdentitiesOnly yes", "IdentityFile ~/key", "CertificateFile ~/issued")
                        .list(at("")))
                .containsExactly("file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"AllowTcpForwarding yes", "AllowTcpForwarding no"})
    void goesThroughAJumpHostAndNeverRoundIt(String forwarding) throws Exception {
        store("file", "text");
        PrivateSshd jump = server(forwarding);
        SftpAdapter jumping = adapterWith(
                "HostName 127.0.0.1",
                "IdentityFile " + key,
                "Host archive",
                "Port " + sshd.port,
                "ProxyJump jump:" + jump.port);
        assertThat(jumping.list(folderOn("archive"))).containsExactly("file");

        jump.close();

        // The first request may still be sent on the dropped connection.
        catchIOException(() -> jumping.list(folderOn("archive")));
        assertThatIOException().isThrownBy(() -> jumping.list(folderOn("archive")));
    }

    @Test
    void logsInAgainAfterADrop() throws IOException {
        store("file", "text");
        PrivateSshd server = server();
        assertThat(adapter.list(at(server, ""))).containsExactly("file");
        for (int drop = 0; drop < 5; drop++) {
            server.dropConnections();

            assertThat(listOnceTheDropIsNoticed(at(server, ""))).containsExactly("file");
        }
    }

    /** A request fails if it is sent before the client has noticed, and nothing says when that will be. */
    private List<String> listOnceTheDropIsNoticed(Address folder) throws IOException {
        for (int left = 100; ; left--) {
            try {
                return adapter.list(folder);
            } catch (IOException e) {
                if (left == 0) {
                    throw e;
                }
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
            }
        }
    }

    @Test
    void refusesLinksThatLeadInACircle() throws IOException {
        store("tree/file", "text");
        Files.createSymbolicLink(remote.resolve("own/tree/up"), remote.resolve("own/tree"));

        assertThatIOException().isThrownBy(() -> fetch(at("tree"))).withMessageContaining("circle");
    }

    @Test
    void logsInThroughTheUsersAgentAndAJumpHostSilentlyAndWithOnlyItsOwnJars() throws Exception {
        Map<String, String> environment = environment(
                local.resolve("home"),
                "HostName 127.0.0.1",
                "IdentityAgent " + local + "/agent",
                "Host archive",
                "Port " + sshd.port,
                "ProxyJump jump:" + server().port);
        Process agent = new ProcessBuilder("ssh-agent", "-D", "-a", local + "/agent").start();
        try {
            assertThat(agent.inputReader().readLine()).contains("SSH_AUTH_SOCK");
            ProcessBuilder add = new ProcessBuilder("ssh-add", key.toString());
            add.environment().put("SSH_AUTH_SOCK", local + "/agent");
            assertThat(add.start().waitFor()).isZero();

            assertThat(BareClient.roundTrip(
                            folderOn("archive").resolve("file"), adapter.libraries(), local, environment))
                    .isEqualTo("there and back");
        } finally {
            agent.destroy();
            agent.waitFor();
        }
    }
}
