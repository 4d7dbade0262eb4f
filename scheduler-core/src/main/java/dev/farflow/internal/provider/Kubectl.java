package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ObjectArrays;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParser;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.LoginRefusedException;
import dev.farflow.internal.ssh.Logins;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The user's {@code kubectl}, which brings their kubeconfig and its login plugins. */
final class Kubectl {
    /** Not --request-timeout, with which kubectl overlooks the credentials of a Pod that it runs in. It leaves time to log in. */
    private static final int TIMEOUT_SECONDS = 120;

    private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();
    /** What the user has to put right, in their kubeconfig, their Role or the sites file. */
    private static final Pattern PERMANENT = Pattern.compile(
            "(?s)cannot find kubectl|context .*(not found|does not exist)|context was not found|namespaces .* not found|must be logged in|cannot (create|get|list|patch|delete) resource|is invalid|BadRequest|strict decoding");

    private final List<String> command = new ArrayList<>(List.of("kubectl"));

    Kubectl(Access.InPods cluster) {
        Optional.ofNullable(cluster.context()).ifPresent(context -> command.add("--context=" + context));
        Optional.ofNullable(cluster.namespace()).ifPresent(namespace -> command.add("--namespace=" + namespace));
    }

    /** Put before a command, this runs it in the Pod. */
    List<String> exec(String pod, String container) {
        return Stream.concat(command.stream(), Stream.of("exec", "--stdin", pod, "--container=" + container, "--"))
                .toList();
    }

    /** The object travels on standard input, since it may hold a key. */
    KubeObject create(Map<String, Object> object, String... options) throws IOException {
        return new KubeObject(JsonParser.parseString(run(
                GSON.toJson(object),
                ObjectArrays.concat(
                        new String[] {"create", "--filename=-", "--output=json", "--validate=false"},
                        options,
                        String.class))));
    }

    List<KubeObject> list(String kinds, String selector) throws IOException {
        return new KubeObject(JsonParser.parseString(run("", "get", kinds, selector, "--output=json"))).list("items");
    }

    void deleteJobs(Collection<String> names) throws IOException {
        if (!names.isEmpty()) {
            run(
                    "",
                    Stream.concat(
                                    Stream.of(
                                            "delete",
                                            "jobs",
                                            "--wait=false",
                                            "--ignore-not-found",
                                            "--cascade=background"),
                                    names.stream())
                            .toArray(String[]::new));
        }
    }

    void patchJob(String name, String patch) throws IOException {
        run("", "patch", "job", name, "--type=merge", "--patch=" + patch);
    }

    /** @throws LoginRefusedException if trying again cannot help */
    private String run(String input, String... arguments) throws IOException {
        String words = Stream.concat(command.stream(), Stream.of(arguments))
                .map(ShellQuote::quote)
                .collect(Collectors.joining(" "));
        try (Login here = Logins.local()) {
            return new RemoteScript()
                    .add(
                            "command -v kubectl >/dev/null || { echo 'cannot find kubectl; install it on this machine' >&2; exit 1; }")
                    .add("exec timeout --foreground --verbose " + TIMEOUT_SECONDS + " " + words)
                    .runOn(here, new ByteArrayInputStream(input.getBytes(UTF_8)));
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            // Its log lines repeat the error that it prints last.
            String message = "kubectl: "
                    + String.valueOf(e.getMessage())
                            .replaceFirst("^exit status \\d+: ", "")
                            .replaceAll("(?m)^[EW]\\d{4} .*\\n", "")
                            .strip();
            throw PERMANENT.matcher(message).find()
                    ? new LoginRefusedException(message, e)
                    : new IOException(message, e);
        }
    }
}
