package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.farflow.internal.sandbox.KeptFolders;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Enters a kept folder at a remote site, after the site's setup. The terminal is made at the far end, by
 * {@code shell.sh}, so it works through every kind of login.
 */
public final class RemoteFolderShell implements FolderShell {
    private static final long RESIZE_POLL_MILLIS = 500;
    private static final long LAST_ERRORS_MILLIS = 1000;

    /** The first line that {@code shell.sh} prints. */
    private static final Pattern GREETING = Pattern.compile("(\\d+) (terminal|plain) (\\S+)");

    /** A process at the site. */
    private record Session(Process process, String pid, boolean hasTerminal, String host) {}

    private final Site site;
    private final String folder;
    private final Login loginHost;
    private final Login login;
    private volatile @Nullable Session session;

    private RemoteFolderShell(Site site, String folder, Login loginHost, Login login) {
        this.site = site;
        this.folder = folder;
        this.loginHost = loginHost;
        this.login = login;
    }

    /**
     * Looks for a folder on the node that kept it and on the login host. Empty if it is on neither, or a batch job's
     * host does not let the user in.
     *
     * @param host the node's own name for its host
     */
    public static Optional<RemoteFolderShell> find(Site site, String node, String host, String folder)
            throws IOException {
        Login loginHost = AgentLauncher.loginTo(site);
        Optional<Login> found = Optional.empty();
        try {
            found = find(requireNonNull(site.access()).agents(), loginHost, node, host, folder);
            return found.map(login -> new RemoteFolderShell(site, folder, loginHost, login));
        } catch (IOException e) {
            throw new SiteException(site, e);
        } finally {
            if (found.isEmpty()) {
                loginHost.close();
            }
        }
    }

    private static Optional<Login> find(Access.Agents agents, Login loginHost, String node, String host, String folder)
            throws IOException {
        if (agents instanceof Access.OnNamedHosts) {
            try {
                return onNode(loginHost.through(node), folder);
            } catch (IOException e) {
                if (!has(loginHost, folder)) {
                    throw e;
                }
                return Optional.of(loginHost);
            }
        } else if (has(loginHost, folder)) {
            return Optional.of(loginHost);
        } else if (!agents.areQueued() || agents instanceof Access.InPods) {
            return Optional.empty();
        }
        try {
            return onNode(loginHost.through(host), folder);
        } catch (IOException e) {
            // Most clusters let a user into a compute node only while they have a job on it.
            return Optional.empty();
        }
    }

    private static Optional<Login> onNode(Login node, String folder) throws IOException {
        boolean there = false;
        try {
            there = has(node, folder);
            return there ? Optional.of(node) : Optional.empty();
        } finally {
            if (!there) {
                node.close();
            }
        }
    }

    /** In a temporary folder that has been purged, another user might have made one of the same path. */
    private static boolean has(Login login, String folder) throws IOException {
        return !new RemoteScript()
                .set("script", folder + "/" + KeptFolders.ENTER)
                .add("[[ -O $script ]] && echo there; true")
                .runOn(login)
                .isBlank();
    }

    @Override
    @SuppressWarnings("try")
    public int run(List<String> command) throws IOException, InterruptedException {
        String size = Terminal.isInFront() ? Terminal.size() : "";
        Process process = RemoteScript.afterSetup(site)
                .set("farflow_enter", folder + "/" + KeptFolders.ENTER)
                .set("farflow_confined", folder + "/" + KeptFolders.CONFINED)
                .set("farflow_size", size)
                .set("farflow_term", System.getenv().getOrDefault("TERM", "dumb"))
                .add(command.stream().map(ShellQuote::quote).collect(Collectors.joining(" ", "set -- ", "")))
                .include("shell.sh")
                .startOn(login);
        Thread errors =
                inBackground(() -> process.getErrorStream().transferTo(new FileOutputStream(FileDescriptor.err)));
        Matcher greeting = GREETING.matcher(readLine(process.getInputStream()));
        if (!greeting.matches()) {
            errors.join(LAST_ERRORS_MILLIS);
            throw new SiteException(site, new IOException("the task's folder could not be entered"));
        }
        Session started =
                new Session(process, greeting.group(1), greeting.group(2).equals("terminal"), greeting.group(3));
        session = started;
        try (Closeable terminal = started.hasTerminal() ? Terminal.makeRaw() : () -> {}) {
            inBackground(() -> feed(process));
            if (started.hasTerminal()) {
                inBackground(() -> followSize(started, size));
            }
            relayOutput(process);
            int status = process.waitFor();
            errors.join(LAST_ERRORS_MILLIS);
            return status;
        }
    }

    private static String readLine(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next >= 0 && next != '\n'; next = in.read()) {
            line.write(next);
        }
        return line.toString(UTF_8);
    }

    private static void feed(Process process) throws IOException {
        try (OutputStream input = process.getOutputStream()) {
            byte[] bytes = new byte[1 << 16];
            for (int count = System.in.read(bytes); count >= 0; count = System.in.read(bytes)) {
                input.write(bytes, 0, count);
                input.flush();
            }
        }
    }

    private void relayOutput(Process process) {
        try {
            process.getInputStream().transferTo(new FileOutputStream(FileDescriptor.out));
        } catch (IOException e) {
            // Its reader, such as head, has seen enough.
            hangUp();
        }
    }

    /** Java has no supported way to hear SIGWINCH. */
    private void followSize(Session running, String first) throws IOException, InterruptedException {
        String told = first;
        while (!running.process().waitFor(RESIZE_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
            String size = Terminal.size();
            if (!size.equals(told)) {
                told = size;
                beside(
                        running,
                        "for child in $(</proc/$pid/task/$pid/children); do stty -F /proc/$child/fd/0 " + size
                                + "; done");
            }
        }
    }

    /** One name may stand for several login hosts, and the process id means nothing on another. */
    private void beside(Session running, String script) throws IOException {
        new RemoteScript()
                .set("host", running.host())
                .set("pid", running.pid())
                .add("[[ $HOSTNAME == \"$host\" ]] && { " + script + "; }; true")
                .runOn(login);
    }

    @Override
    public void hangUp() {
        Session running = session;
        if (running == null) {
            close();
            return;
        }
        try {
            // A terminal hangs up by itself when its input ends.
            if (!running.hasTerminal() && running.process().isAlive()) {
                beside(running, "kill -HUP -- -$pid || kill -HUP $(</proc/$pid/task/$pid/children) $pid");
            }
        } catch (IOException e) {
            // The connection is gone, and the command ends when it next prints.
        }
        running.process().destroy();
    }

    private interface Job {
        void run() throws IOException, InterruptedException;
    }

    private static Thread inBackground(Job job) {
        Thread thread = new Thread(
                () -> {
                    try {
                        job.run();
                    } catch (IOException | InterruptedException e) {
                        // The exit status tells of a broken connection.
                    }
                },
                "shell");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    @Override
    public void close() {
        login.close();
        loginHost.close();
    }
}
