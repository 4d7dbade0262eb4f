package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.farflow.internal.protocol.Epochs;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Bash to run at a site. Values go in as quoted variables, so none can become code. */
final class RemoteScript {
    private final StringJoiner lines = new StringJoiner("\n", "", "\n");
    private boolean hasSetup;

    /** Begins with the site's {@code setup}. */
    static RemoteScript afterSetup(Site site) {
        RemoteScript script = new RemoteScript()
                .set("setup", site.setup())
                .include("module.sh")
                .include("setup.sh");
        script.hasSetup = true;
        return script;
    }

    RemoteScript set(String name, @Nullable Object value) {
        return add(name + "=" + ShellQuote.quote(Objects.toString(value, "")));
    }

    RemoteScript add(String code) {
        lines.add(code);
        return this;
    }

    RemoteScript include(String name) {
        return add(resource(name));
    }

    static String resource(String name) {
        try {
            return Resources.toString(Resources.getResource(RemoteScript.class, name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Defines the functions of {@code epoch.sh}. If one of them ends the script, running it throws the refusal. */
    RemoteScript withEpoch(Rpc.Epoch epoch) {
        return set("farflow_epoch", Epochs.format(epoch)).include("epoch.sh");
    }

    /** Runs a script that prints lines of a node's ordinal and a text, and returns each node's first text. */
    Map<Integer, String> runForEachNode(Login login) throws IOException {
        return runOn(login)
                .lines()
                .map(line -> line.split(" ", 2))
                .filter(words -> words.length == 2 && words[0].matches("\\d{1,9}"))
                .collect(Collectors.toMap(
                        words -> Integer.valueOf(words[0]), words -> words[1], (first, second) -> first, TreeMap::new));
    }

    /** Starts a script whose streams the caller serves. */
    Process startOn(Login login) throws IOException {
        return login.start(hasSetup ? inUsersBash() : toString());
    }

    String runOn(Login login) throws IOException {
        return runOn(login, InputStream.nullInputStream());
    }

    String runOn(Login login, InputStream input) throws IOException {
        String output = new String(login.run(hasSetup ? inUsersBash() : toString(), input), UTF_8);
        Optional<SupersededException> refusal = ScriptRefusal.in(output);
        if (refusal.isPresent()) {
            throw refusal.get();
        }
        return output;
    }

    /**
     * Wraps the script in a second Bash, because the login's Bash ignores {@code BASH_ENV} and exported functions,
     * which a setup may need. What that Bash prints while it starts goes to standard error. The script is passed
     * through a pipe, since other users could see an argument.
     */
    private String inUsersBash() {
        return "exec bash --norc <(printf %s " + ShellQuote.quote("exec >&9 9>&-\n" + this) + ") 9>&1 >&2";
    }

    @Override
    public String toString() {
        return lines.toString();
    }
}
