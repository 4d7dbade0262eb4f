package dev.farflow.internal.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("servers")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SshLoginTest {
    enum Client {
        BUILT_IN,
        OPENSSH
    }

    @TempDir
    Path folder;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final Map<String, String> environment = new HashMap<>();
    private Path key;
    private Path knownHosts;
    private Path authorized;

    @BeforeEach
    void makeHome() throws IOException {
        environment.putAll(Map.of("HOME", folder.toString(), "PATH", "/usr/bin:/bin"));
        key = PrivateSshd.generateKey(folder.resolve(".ssh/id_ed25519"), "ed25519", "");
        authorized = Files.copy(Path.of(key + ".pub"), folder.resolve("authorized"));
        knownHosts = Files.createFile(folder.resolve(".ssh/known_hosts"));
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    private <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    private PrivateSshd server(String... settings) throws IOException {
        PrivateSshd server = closing(new PrivateSshd(Files.createTempDirectory(folder, "sshd"), authorized, settings));
        Files.writeString(knownHosts, server.knownHostsLine(), StandardOpenOption.APPEND);
        return server;
    }

    private String configText(int port, String... lines) {
        return String.join("\n", lines) + """

                Host *
                  HostName 127.0.0.1
                  Port %d
                  IdentityFile %s
                  UserKnownHostsFile %s
                  GlobalKnownHostsFile /dev/null
                  BatchMode yes
                  KexAlgorithms curve25519-sha256
                """.formatted(port, key, knownHosts);
    }

    private Login login(Client client, int port, String... lines) throws IOException {
        SshConfig config =
                new SshConfig(Files.writeString(folder.resolve("config"), configText(port, lines)), environment);
        return closing(client == Client.BUILT_IN ? new BuiltInLogin("site", config) : new OpenSshLogin("site", config));
    }

    private static String run(Login login, String script) throws IOException {
        return new String(login.run(script, InputStream.nullInputStream()), UTF_8);
    }

    private static void assertReaches(Login login, PrivateSshd server) throws IOException {
        assertThat(run(login, "printf %s \"$HOME\"")).isEqualTo(server.home.toString());
    }

    private static void assertRefused(Login login, String... phrases) {
        assertThatThrownBy(() -> login.start("true"))
                .isInstanceOf(LoginRefusedException.class)
                .hasMessageContainingAll(phrases);
    }

    private static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        new Random(1).nextBytes(bytes);
        return bytes;
    }

    @ParameterizedTest
    @EnumSource
    void carriesBytesUnchangedPastAChattyRcFile(Client client) throws IOException {
        PrivateSshd server = server("RekeyLimit 8M");
        Files.writeString(server.home.resolve(".bashrc"), "echo Welcome; printf @farflow-; touch ~/greeted");
        Login login = login(client, server.port, "RequestTTY force", "RemoteCommand tmux");
        byte[] bytes = randomBytes(ReceiveBuffer.CAPACITY_BYTES + (4 << 20));

        assertThat(Arrays.mismatch(login.run("cat", new ByteArrayInputStream(bytes)), bytes))
                .isEqualTo(-1);
        assertThat(server.home.resolve("greeted")).exists();
        assertThat(login.hostName()).contains("127.0.0.1");
        assertThatThrownBy(() -> run(login, "echo broken >&2; exit 3")).hasMessage("exit status 3: broken");
    }

    @ParameterizedTest
    @EnumSource
    void refusesAnUnknownHostKeyUnlessTheUserAcceptsNewOnes(Client client) throws IOException {
        PrivateSshd server = server();
        Files.writeString(knownHosts, client == Client.BUILT_IN ? "# a comment" : "# a comment\n");

        assertRefused(login(client, server.port), "Log in once with", "fingerprint");
        assertThat(knownHosts).hasContent("# a comment");
        assertReaches(login(client, server.port, "StrictHostKeyChecking accept-new", "HashKnownHosts yes"), server);
        assertReaches(login(Client.OPENSSH, server.port), server);
    }

    @ParameterizedTest
    @EnumSource
    void refusesAChangedOrRevokedHostKey(Client client) throws IOException {
        PrivateSshd server = server();
        Files.writeString(knownHosts, "[127.0.0.1]:" + server.port + " " + Files.readString(authorized));
        assertRefused(
                login(client, server.port, "StrictHostKeyChecking accept-new"), "ssh-keygen -R", knownHosts + ":1");

        Files.writeString(knownHosts, server.knownHostsLine() + "@revoked * " + server.hostKey("ed25519"));
        assertRefused(login(client, server.port), "revoked");
    }

    @Test
    void findsAHostKeyThatIsHashedAliasedGlobalOrOfAnotherType() throws IOException {
        PrivateSshd server = server();
        Files.writeString(knownHosts, "[127.0.0.1]:" + server.port + " " + server.hostKey("ecdsa"));
        PrivateSshd.keygen("-H", "-f", knownHosts.toString());
        assertReaches(login(Client.BUILT_IN, server.port), server);

        Path global = Files.writeString(
                folder.resolve("global hosts"), "nonsense\r\nlogin?,!login2 " + server.hostKey("ed25519"));
        String globalLine = "GlobalKnownHostsFile \"" + global + "\"";
        assertReaches(login(Client.BUILT_IN, server.port, globalLine, "HostKeyAlias login1"), server);
        assertRefused(login(Client.BUILT_IN, server.port, globalLine, "HostKeyAlias login2"), "login2", "is unknown");
    }

    @Test
    void trustsAHostCertificateOnlyFromAKnownAuthority() throws IOException {
        Path authority = PrivateSshd.generateKey(folder.resolve("authority"), "ed25519", "");
        Path hostKey = PrivateSshd.generateKey(folder.resolve("host"), "ed25519", "");
        PrivateSshd.keygen("-s", authority.toString(), "-h", "-I", "site", "-n", "127.0.0.1", hostKey + ".pub");
        PrivateSshd server = server("HostKey " + hostKey, "HostCertificate " + hostKey + "-cert.pub");

        Files.writeString(knownHosts, "@cert-authority * " + Files.readString(authorized));
        assertRefused(login(Client.BUILT_IN, server.port), "127.0.0.1");
        Files.writeString(knownHosts, "@cert-authority * " + Files.readString(Path.of(authority + ".pub")));
        assertReaches(login(Client.BUILT_IN, server.port), server);
        Files.writeString(knownHosts, "[127.0.0.1]:" + server.port + " " + Files.readString(Path.of(hostKey + ".pub")));
        assertReaches(login(Client.BUILT_IN, server.port), server);
    }

    @Test
    void aKeyWithAPassphraseWorksOnceItIsInTheAgent() throws IOException {
        Path locked = PrivateSshd.generateKey(folder.resolve("locked"), "ecdsa", "");
        Files.write(authorized, Files.readAllBytes(Path.of(locked + ".pub")));
        Path socket = folder.resolve("agent");
        Process agent = new ProcessBuilder("ssh-agent", "-D", "-a", socket.toString()).start();
        closing(agent::destroy);
        assertThat(agent.inputReader().readLine()).contains("SSH_AUTH_SOCK");
        run(closing(Logins.local()), "SSH_AUTH_SOCK=" + socket + " ssh-add " + locked);
        PrivateSshd.keygen("-p", "-a", "1", "-N", "passphrase", "-f", locked.toString());
        PrivateSshd server = server();

        assertRefused(
                login(Client.BUILT_IN, server.port, "IdentityFile ~/locked"),
                "Keys tried: " + key,
                "ssh-add '" + locked,
                "sshClient: openssh");
        assertRefused(login(Client.OPENSSH, server.port), "Permission denied", "ssh-add");
        environment.put("SSH_AUTH_SOCK", socket.toString());
        assertReaches(login(Client.BUILT_IN, server.port), server);
        assertRefused(login(Client.BUILT_IN, server.port, "IdentitiesOnly yes"), "refused the login");
        assertReaches(login(Client.BUILT_IN, server.port, "IdentitiesOnly yes", "IdentityFile ~/locked"), server);
    }

    @Test
    void offersTheCertificateBesideAnRsaKey() throws IOException {
        Path authority = key;
        key = folder.resolve("certified");
        PrivateSshd.keygen("-t", "rsa", "-b", "2048", "-N", "", "-f", key.toString());
        PrivateSshd.keygen("-s", authority.toString(), "-I", "me", "-n", System.getProperty("user.name"), key + ".pub");
        PrivateSshd server = server("TrustedUserCAKeys " + authority + ".pub");

        assertReaches(login(Client.BUILT_IN, server.port), server);
        Files.write(authorized, Files.readAllBytes(Path.of(key + ".pub")));
        PrivateSshd withoutAuthority = server();
        assertReaches(login(Client.BUILT_IN, withoutAuthority.port), withoutAuthority);
    }

    private Path certify(Path authority, Path certified, String validity) throws IOException {
        PrivateSshd.keygen(
                "-s",
                authority.toString(),
                "-I",
                "me",
                "-n",
                System.getProperty("user.name"),
                "-V",
                validity,
                certified + ".pub");
        return Path.of(certified + "-cert.pub");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ed25519", "ecdsa", "rsa"})
    void aCertificateAndItsKeyMayEachBeInAFileOrInTheAgent(String type) throws IOException {
        Path authority = key;
        key = PrivateSshd.generateKey(folder.resolve("certified"), type, "");
        Path beside = certify(authority, key, "+1h");
        Path apart = Files.move(beside, folder.resolve("issued"));
        PrivateSshd server = server("TrustedUserCAKeys " + authority + ".pub");
        String only = "IdentitiesOnly yes";
        assertRefused(login(Client.BUILT_IN, server.port, only), "refused the login");
        assertReaches(login(Client.BUILT_IN, server.port, only, "CertificateFile ~/issued"), server);
        assertReaches(login(Client.BUILT_IN, server.port, only, "IdentityFile ~/issued"), server);

        Path socket = folder.resolve("agent");
        Process agent = new ProcessBuilder("ssh-agent", "-D", "-a", socket.toString()).start();
        closing(agent::destroy);
        assertThat(agent.inputReader().readLine()).contains("SSH_AUTH_SOCK");
        environment.put("SSH_AUTH_SOCK", socket.toString());
        Path unlocked = Files.copy(key, folder.resolve("unlocked"));
        PrivateSshd.keygen("-p", "-a", "1", "-N", "passphrase", "-f", key.toString());
        Files.delete(Path.of(key + ".pub"));
        String add = "SSH_AUTH_SOCK=" + socket + " ssh-add " + unlocked;
        run(closing(Logins.local()), add);
        assertReaches(login(Client.BUILT_IN, server.port, only, "CertificateFile ~/issued"), server);
        Files.move(apart, beside);
        assertReaches(login(Client.BUILT_IN, server.port, only), server);

        Files.move(beside, Path.of(unlocked + "-cert.pub"));
        run(closing(Logins.local()), add);
        assertReaches(login(Client.BUILT_IN, server.port, only), server);
    }

    @Test
    void aCertificateThatHasExpiredOrIsMissingIsNamed() throws IOException {
        Path authority = key;
        key = PrivateSshd.generateKey(folder.resolve("certified"), "ecdsa", "");
        Path certificate = certify(authority, key, "20200101Z:20200102Z");
        PrivateSshd server = server("TrustedUserCAKeys " + authority + ".pub");

        assertRefused(
                login(Client.BUILT_IN, server.port, "CertificateFile ~/absent"),
                certificate + " expired at 2020-01-02T00:00:00Z",
                folder.resolve("absent") + " does not exist");
    }

    @Test
    void aSecondFactorPointsToOpenSsh() throws IOException {
        PrivateSshd server = server("PasswordAuthentication yes", "AuthenticationMethods publickey,password");
        assertRefused(login(Client.BUILT_IN, server.port), "sshClient: openssh");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void needsNoConfigAndNoSshProgram(boolean hasSsh) throws IOException {
        PrivateSshd server = server();
        environment.put("PATH", hasSsh ? "/usr/bin" : "");
        SshConfig absent = new SshConfig(folder.resolve("absent"), environment);

        assertReaches(
                closing(new BuiltInLogin(System.getProperty("user.name") + "@127.0.0.1:" + server.port, absent)),
                server);
        assertReaches(login(Client.BUILT_IN, server.port), server);
    }

    @Test
    void followsIncludeMatchAndProxyCommand() throws IOException {
        PrivateSshd server = server();
        Path proxy = Files.writeString(
                folder.resolve("proxy"), "touch ~/proxied; exec 3<>/dev/tcp/$1/$2; cat <&3 & exec cat >&3");
        Path included = Files.writeString(
                folder.resolve("included"), "Match originalhost site\n  ProxyCommand bash " + proxy + " %h %p\n");
        Login login = login(Client.BUILT_IN, server.port, "Include " + included);

        assertReaches(login, server);
        assertThat(folder.resolve("proxied")).exists();
        assertThat(login.hostName()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aBadConfigIsRefusedButAClosedPortMayBeRetried(Client client) throws IOException {
        int closed = closing(new ReservedPort()).number;
        assertRefused(login(client, closed, "Prot 22"), "line 1", "prot");
        assertThatThrownBy(() -> login(client, closed).start("true"))
                .isNotInstanceOf(LoginRefusedException.class)
                .hasMessageContaining("Connection refused");
    }

    @Test
    void jumpsThroughHostsThatOnlyForwardOrOnlyRunCommands() throws IOException {
        PrivateSshd forwards = server("AllowTcpForwarding yes", "MaxSessions 0");
        PrivateSshd runs = server();
        PrivateSshd target = server();
        Login login =
                login(Client.BUILT_IN, target.port, "Host site", "ProxyJump a:" + forwards.port + ",b:" + runs.port);

        assertReaches(login, target);
        assertThat(login.hostName()).isEmpty();
        assertRefused(login(Client.BUILT_IN, forwards.port), "runs no commands");
        assertRefused(
                login(Client.BUILT_IN, target.port, "Host site", "ProxyJump a", "Host a", "ProxyJump site"), "loop");
    }

    @ParameterizedTest
    @EnumSource
    void aDropEndsTheStreamsAndTheNextScriptReconnects(Client client) throws Exception {
        PrivateSshd server = server();
        Login login = login(client, server.port);
        Process cat = login.start("cat; sleep 5");
        assertReaches(login, server);

        server.dropConnections();

        assertThat(cat.getInputStream().read()).isEqualTo(-1);
        assertThat(cat.waitFor()).isNotZero();
        assertReaches(login, server);
    }

    @Test
    void scriptsThatStartWhileTheConnectionIsClosingGetANewOne() throws Exception {
        PrivateSshd server = server();
        Login login = login(Client.BUILT_IN, server.port);
        for (int drop = 0; drop < 10; drop++) {
            Process cat = login.start("cat", Sharing.SHARED);
            server.dropConnections();
            cat.waitFor();
            assertReaches(login, server);
        }
    }

    @ParameterizedTest
    @CsvSource({"BUILT_IN, 10", "BUILT_IN, 3", "OPENSSH, 18"})
    void runsTwentyScriptsAtOnce(Client client, int maxSessions) throws Exception {
        Login login = login(
                client,
                server("MaxSessions " + maxSessions).port,
                "ControlMaster auto",
                "ControlPath " + folder + "/master");
        ExecutorService threads = Executors.newCachedThreadPool();
        closing(threads::shutdownNow);
        Callable<Process> start = () -> login.start("read -r word; echo \"$word\"", Sharing.SHARED);

        for (Future<Process> started : threads.invokeAll(Collections.nCopies(20, start))) {
            assertThat(Processes.finish(started.get(), new ByteArrayInputStream("hello\n".getBytes(UTF_8))))
                    .asString()
                    .isEqualTo("hello\n");
        }
    }

    private static Process flood(Login login) throws Exception {
        Process flood = login.start("cat /dev/zero");
        while (flood.getInputStream().available() < ReceiveBuffer.CAPACITY_BYTES) {
            Thread.sleep(5);
        }
        return flood;
    }

    @Test
    void closingEndsAScriptWhoseOutputIsUnread() throws Exception {
        Login login = login(Client.BUILT_IN, server().port);
        Process flood = flood(login);

        login.close();

        assertThat(flood.waitFor()).isEqualTo(255);
    }

    @Test
    void carriesBytesBothWaysAtOnceThroughAJumpHost() throws IOException {
        Login login = login(
                Client.BUILT_IN, server().port, "Host site", "ProxyJump a:" + server("AllowTcpForwarding yes").port);
        byte[] bytes = randomBytes(2 * ReceiveBuffer.CAPACITY_BYTES);

        assertThat(Arrays.mismatch(login.run("cat", new ByteArrayInputStream(bytes)), bytes))
                .isEqualTo(-1);
    }

    @Test
    void usesAnOldAlgorithmOnlyIfTheConfigAllowsIt() throws IOException {
        PrivateSshd server = server("Ciphers aes128-cbc");

        assertRefused(login(Client.BUILT_IN, server.port), "aes128-cbc");
        assertReaches(login(Client.BUILT_IN, server.port, "Ciphers +aes128-cbc"), server);
        environment.put("PATH", "");
        assertReaches(login(Client.BUILT_IN, server.port, "Ciphers +aes128-cbc"), server);
    }

    @Test
    void commonsVfsDoesNotLogInAgainByItself() throws Exception {
        PrivateSshd server = server();
        SshConnection connection = ((BuiltInLogin) login(Client.BUILT_IN, server.port)).reserve(Sharing.EXCLUSIVE);
        VfsConnection vfs = new VfsConnection(connection);
        assertThat(vfs.openChannel()).isPresent();

        connection.session().disconnect();

        assertThatThrownBy(vfs::openChannel)
                .hasMessage("the connection to 127.0.0.1 was lost")
                .hasRootCauseMessage("the connection is closed");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnreadStreamHoldsBackItsScriptAndNoOther(boolean jump) throws Exception {
        Login login = login(
                Client.BUILT_IN, server().port, "Host site", "ProxyJump " + (jump ? "a:" + server().port : "none"));
        Process flood = flood(login);

        assertThat(run(login, "echo alive")).isEqualTo("alive\n");
        assertThat(login.start("echo alive").inputReader().readLine()).isEqualTo("alive");
        assertThat(flood.getInputStream().available()).isLessThan(ReceiveBuffer.CAPACITY_BYTES + (1 << 20));
        flood.getInputStream().skipNBytes(2L * ReceiveBuffer.CAPACITY_BYTES);
        flood.destroy();
        assertThatThrownBy(() -> flood.getOutputStream().write(0)).isInstanceOf(IOException.class);
        assertThat(run(login, "echo alive")).isEqualTo("alive\n");
    }

    @ParameterizedTest
    @EnumSource
    void reachesANodeFromTheLoginHostOrElseFromHere(Client client) throws IOException {
        PrivateSshd front = server();
        PrivateSshd node = server();
        String name = "node:" + node.port;
        Login login = login(client, front.port);
        Path frontConfig = front.home.resolve("ssh_config");
        Path frontHosts = Files.writeString(front.home.resolve("known_hosts"), "");
        Files.writeString(frontConfig, configText(node.port, "UserKnownHostsFile " + frontHosts));
        assertReaches(closing(login.through(name)), node);

        Files.writeString(knownHosts, front.knownHostsLine());
        assertRefused(
                closing(login.through(name)),
                "on the login host",
                "Host key verification failed",
                "From here",
                "is unknown");

        Files.writeString(frontHosts, node.knownHostsLine());
        assertReaches(closing(login.through(name)), node);
    }

    @Test
    void closingEndsTheScriptsAndRefusesMore() throws Exception {
        Login login = login(Client.BUILT_IN, server().port);
        Process cat = login.start("cat");

        login.close();

        assertThat(cat.waitFor()).isEqualTo(255);
        assertThatThrownBy(() -> login.start("true")).hasMessage("the login is closed");
    }
}
