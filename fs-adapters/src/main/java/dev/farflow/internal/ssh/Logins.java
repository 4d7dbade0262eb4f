package dev.farflow.internal.ssh;

import dev.farflow.internal.shell.UserEnvironment;
import java.nio.file.Path;
import java.util.List;

/** Makes each kind of login. None connects before its first use. */
public final class Logins {
    private Logins() {}

    /** Bash on this machine. */
    public static Login local() {
        return new LocalLogin(SshConfig.ofUser(UserEnvironment.variables()));
    }

    /** Bash that is started through another command, such as {@code kubectl exec -i POD --}. The name is for messages. */
    public static Login through(List<String> command, String name) {
        return new LocalLogin(SshConfig.ofUser(UserEnvironment.variables()), command, name);
    }

    /** A node behind a login that is not one of these. */
    public static Login behind(Login loginHost, String node) {
        SshConfig config = SshConfig.ofUser(UserEnvironment.variables());
        return new NodeLogin(loginHost, node, config, () -> config.settingsFor(Destination.parse(node)));
    }

    /** The built-in SSH client.
     *
     * @param destination a host as ssh knows it, {@code user@host:port} or {@code [v6]:port}
     * @param sshConfig may be absent
     */
    public static Login builtIn(String destination, Path sshConfig) {
        return new BuiltInLogin(destination, new SshConfig(sshConfig, UserEnvironment.variables()));
    }

    /** The system's {@code ssh}, which can ask for a second factor and share a {@code ControlMaster}. */
    public static Login openSsh(String destination, Path sshConfig) {
        return new OpenSshLogin(destination, new SshConfig(sshConfig, UserEnvironment.variables()));
    }
}
