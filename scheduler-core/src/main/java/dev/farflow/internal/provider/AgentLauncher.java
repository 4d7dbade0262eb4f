package dev.farflow.internal.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.rpc.ProcessNames;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.runtime.AgentMain;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.Logins;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts and cleans up one site's processes by running Bash through its login. Each script first compares epochs, and
 * throws a {@link SupersededException} instead of changing anything that belongs to a later coordinator.
 */
public final class AgentLauncher implements AutoCloseable {
    /**
     * A gateway that is up.
     *
     * @param resumed an earlier coordinator started it
     * @param hop how nodes and other sites dial it
     */
    public record Gateway(boolean resumed, String host, int port, Wire.Hop hop) {}

    /** The line that {@code start.sh} prints. The addresses are host:port. */
    private record Started(boolean found, String host, int port, List<String> addresses) {}

    /** How to start one process. The ordinal is null for the gateway. */
    private record Launch(
            String folder,
            String token,
            @Nullable Integer ordinal,
            Rpc.AgentConfig.Builder agent,
            String cancelScript,
            boolean replace) {}

    private static final Logger LOG = LoggerFactory.getLogger(AgentLauncher.class);
    private static final long AGENT_HEAP_MEGABYTES = 768;

    final LaunchConfig config;
    final Login login;
    private final AgentJars jars;
    private final JavaRuntime runtime;

    /** It does not connect until it is used. */
    public AgentLauncher(LaunchConfig config) throws IOException {
        this(
                config,
                config.access().agents() instanceof Access.InPods ? GatewayPod.of(config) : loginTo(config.site()),
                new JavaRuntime(config.access().java()));
    }

    /** For a coordinator at a site, with the login that it has in place of SSH. */
    public AgentLauncher(LaunchConfig config, Login login, KeylessAccess access) throws IOException {
        this(config, login, JavaRuntime.sentAs(access.javaFolder()));
    }

    private AgentLauncher(LaunchConfig config, Login login, JavaRuntime runtime) throws IOException {
        this.config = config;
        this.login = login;
        this.runtime = runtime;
        jars = new AgentJars(config.site());
    }

    /** For a few commands. At a Kubernetes site, it has a Pod of its own. */
    static Login loginTo(Site site) {
        Access access = requireNonNull(site.access());
        return access.agents() instanceof Access.InPods ? GatewayPod.temporary(site) : loginTo(access);
    }

    /** To a login host. It does not connect until it is used. */
    public static Login loginTo(Access access) {
        String host = access.ssh();
        return host == null
                ? Logins.local()
                : access.openSsh()
                        ? Logins.openSsh(host, access.sshConfig())
                        : Logins.builtIn(host, access.sshConfig());
    }

    /** The listener is told if the login takes long for a reason that the user should know. */
    public void onWait(Consumer<String> listener) {
        if (login instanceof GatewayPod pod) {
            pod.onWait(listener);
        }
    }

    /** Fails if the site has a live gateway that would refuse this coordinator. It changes nothing. */
    public void checkEpoch() throws IOException {
        inspecting(config.runFolder()).add("exit_if_taken").runOn(login);
    }

    private RemoteScript inspecting(String folder) {
        return new RemoteScript()
                .set("folder", folder)
                .withEpoch(config.epoch())
                .include("find-agent.sh");
    }

    /**
     * Starts the gateway, or finds the one that an earlier coordinator left. It runs the cancel script when it exits.
     *
     * @param again this coordinator has had a gateway there before, which it can no longer talk to even if it lives
     */
    public Gateway startGateway(String cancelScript, boolean again) throws IOException {
        Rpc.AgentConfig.Builder agent =
                config.agentConfig().setServesBundle(login instanceof GatewayPod && !config.visit());
        Started started =
                start(login, new Launch(config.runFolder(), config.token(), null, agent, cancelScript, again), false);
        Set<String> addresses = new LinkedHashSet<>(started.addresses());
        login.hostName()
                .ifPresent(host -> addresses.add(
                        HostAndPort.fromParts(host, started.port()).toString()));
        int site = config.site().index();
        return new Gateway(
                started.found(),
                started.host(),
                started.port(),
                Wire.Hop.newBuilder()
                        .setProcess(ProcessNames.gateway(site))
                        .setSite(site)
                        .addAllAddresses(addresses)
                        .build());
    }

    /** Starts a node's agent through a login to that node. One that is there is kept, unless it is to be replaced. */
    void startNode(Login nodeLogin, int ordinal, Gateway gateway, boolean replace) throws IOException {
        // An agent knows only its first gateway's port, so one that has outlived its gateway is replaced.
        String token = config.token() + "@" + gateway.host() + ":" + gateway.port();
        Launch launch = new Launch(
                nodeFolder(ordinal), token, ordinal, config.agentConfig().setGateway(gateway.hop()), "", replace);
        try {
            start(nodeLogin, launch, false);
        } catch (SupersededException e) {
            // If the gateway is still ours, the node's own gateway is gone, and no coordinator can reach the node.
            config.fenced(new RemoteScript()).runOn(login);
            start(nodeLogin, launch, true);
        }
    }

    private String nodeFolder(int ordinal) {
        return config.runFolder() + "@" + ordinal;
    }

    boolean isNodeAlive(Login nodeLogin, int ordinal) throws IOException {
        return !inspecting(nodeFolder(ordinal))
                .add("is_here && echo alive; true")
                .runOn(nodeLogin)
                .isBlank();
    }

    private Started start(Login host, Launch launch, boolean orphaned) throws IOException {
        jars.install(host);
        try {
            return startOnce(host, launch, orphaned);
        } catch (IOException e) {
            if (!String.valueOf(e.getMessage()).contains(JavaRuntime.MISSING)) {
                throw e;
            }
            runtime.install(host);
            return startOnce(host, launch, orphaned);
        }
    }

    void installJava() throws IOException {
        runtime.install(login);
    }

    private Started startOnce(Login host, Launch launch, boolean orphaned) throws IOException {
        String folder = launch.folder();
        Integer ordinal = launch.ordinal();
        // A process that was given up on another login host must not clean up after its successor.
        String life = UUID.randomUUID().toString();
        Rpc.AgentConfig agent = launch.agent()
                .setExitScript(exitScript(folder, "life", life, launch.cancelScript()))
                .build();
        List<String> words = Splitter.on(' ')
                .splitToList(inspecting(folder)
                        .add(orphaned ? "" : "exit_if_taken")
                        .set("token", launch.token())
                        .set("life", life)
                        .set("cancel", launch.cancelScript())
                        .set("replace", launch.replace() ? "yes" : "")
                        .set("node", ordinal)
                        .set("kept_log", keptLog(folder))
                        .set("launcher", launchScript(folder + "/ticket"))
                        .include("log.sh")
                        .include("logout.sh")
                        .include("start.sh")
                        .runOn(host, agent.toByteString().newInput())
                        .strip());
        LOG.info(
                "site {}: {} {} as process {} on {}, port {}",
                config.site().name(),
                words.get(0),
                ordinal == null ? "the gateway" : "node " + ordinal,
                words.get(2),
                words.get(1),
                words.get(3));
        return new Started(
                words.get(0).equals("found"),
                words.get(1),
                Integer.parseInt(words.get(3)),
                words.subList(4, words.size()));
    }

    RemoteScript launchScript(String ticket) {
        return javaScript(jars, AgentMain.class, AGENT_HEAP_MEGABYTES, ticket);
    }

    /** Runs a class of these jars after the site's setup. Its first argument is the ticket, without which it does not start. */
    RemoteScript javaScript(AgentJars classes, Class<?> main, long heapMegabytes, String ticket) {
        return RemoteScript.afterSetup(config.site())
                .set("java", config.access().java().command())
                .set("shipped_java", runtime.folder())
                .set("no_java", JavaRuntime.MISSING)
                .set("classpath", classes.classpath())
                .set("main", main.getName())
                .set("heap", heapMegabytes)
                .set("ticket", ticket)
                .include("agent.sh");
    }

    /** How a coordinator at a site is to use this one. */
    public KeylessAccess keylessAccess(Gateway gateway, boolean own) {
        return new KeylessAccess(
                own, new Gateway(true, gateway.host(), gateway.port(), gateway.hop()), runtime.folder());
    }

    /** Runs a script on the login host, and returns what it prints. */
    public byte[] run(String script, InputStream input) throws IOException {
        return login.run(script, input);
    }

    /** Writes {@code pilot.ticket} into the run folder, and for each node N a script {@code agent-N} that starts it. */
    void writeNodeScripts(Gateway gateway) throws IOException {
        config.fenced(new RemoteScript())
                .set("launcher", launchScript(config.runFolder() + "/pilot.ticket"))
                .set("count", config.site().nodes().size())
                .add("""
                set -e; cd ~/"$folder"; umask 077
                cat >pilot.new; echo "$launcher" >pilot; mv pilot.new pilot.ticket
                for ((n = 1; n <= count; n++)); do printf '#!/bin/bash\\nexec bash %q %s\\n' "$PWD/pilot" $n >agent-$n; done
                chmod u+x agent-*""")
                .runOn(
                        login,
                        config.agentConfig()
                                .setGateway(gateway.hop())
                                .build()
                                .toByteString()
                                .newInput());
    }

    /** Keeps what the setup leaves, so that the commands of a whole run need not repeat it, and then runs some Bash. */
    void saveEnvironment(String then) throws IOException {
        config.fenced(RemoteScript.afterSetup(config.site()))
                .add(
                        "(umask 077; { export -p; declare -f; } >\"$folder/environment.new\") && mv \"$folder\"/environment{.new,} || exit")
                .add(then)
                .add("true")
                .runOn(login);
    }

    /** A fenced script that starts in the home directory, with what {@link #saveEnvironment} has kept. */
    RemoteScript inSavedEnvironment() {
        return config.fenced(new RemoteScript()
                .set("folder", config.runFolder())
                .add("cd && [[ -e $folder/environment ]] || { echo 'its gateway has ended' >&2; exit 1; }")
                .add("source \"$folder/environment\" 2>/dev/null; cd"));
    }

    /** Starts a command whose standard input and output lead to the gateway's port. {@code bridge.sh} has its exit codes. */
    public Process startBridge(Gateway gateway) throws IOException {
        return login.start(new RemoteScript()
                .set("host", gateway.host())
                .set("port", gateway.port())
                .set("folder", config.runFolder())
                .set("kept_log", keptLog(config.runFolder()))
                .withEpoch(config.epoch())
                .include("log.sh")
                .include("bridge.sh")
                .toString());
    }

    /** Runs the gateway's exit script in its place, for a gateway that has not confirmed its shutdown. */
    public void cleanUp(String cancelScript) throws IOException {
        config.fenced(RemoteScript.afterSetup(config.site()))
                .add(exitScript(config.runFolder(), "token", config.token(), cancelScript))
                .runOn(login);
    }

    /**
     * Cancels the nodes and removes the run folder. Given an argument, the script keeps the log. It does nothing unless
     * the folder has this text in this file, since the folder and the jobs' name otherwise belong to a successor.
     */
    private static String exitScript(String folder, String file, String text, String cancelScript) {
        return new RemoteScript()
                .set("folder", folder)
                .add("cd && [[ $(<\"$folder/" + file + "\") == " + ShellQuote.quote(text) + " ]] || exit 0")
                .add(cancelScript)
                .set("kept_log", keptLog(folder))
                .add("(($#)) && (umask 077 && mkdir -p \"${kept_log%/*}\" && mv \"$folder/log\" \"$kept_log\")")
                .add("rm -rf \"$folder\"")
                .toString();
    }

    /** Where the log of a process that ended unexpectedly is kept for a week. */
    private static String keptLog(String folder) {
        return folder.replace(AgentJars.CACHE + "/runs/", AgentJars.CACHE + "/logs/") + ".log";
    }

    /** Removes the Pod that stands for a login host, with all that it owns. Returns whether there was one to remove. */
    public boolean removePod() throws IOException {
        if (login instanceof GatewayPod pod) {
            pod.delete();
        }
        return login instanceof GatewayPod;
    }

    /** Disconnects. The site's processes keep running. */
    @Override
    public void close() {
        login.close();
    }
}
