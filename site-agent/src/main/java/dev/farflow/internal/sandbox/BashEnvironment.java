package dev.farflow.internal.sandbox;

import static dev.farflow.internal.shell.ShellQuote.quoteOnOneLine;

import dev.farflow.internal.shell.UserEnvironment;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Starts Bash in a user's environment, without the start-up files and settings that would change how it behaves. */
public final class BashEnvironment {
    /** Unset while Bash starts and while our own code runs. The user's command gets them back. */
    private static final List<String> DEFERRED =
            List.of("BASH_ENV", "TMOUT", "CDPATH", "POSIXLY_CORRECT", "BASH_COMPAT", "FUNCNEST", "EXECIGNORE");

    /** Bash rewrites these to its own options, so a command's `set -e` would reach every script that it calls. */
    private static final List<String> DROPPED = List.of("SHELLOPTS", "BASHOPTS", "GLOBIGNORE", "BASH_XTRACEFD");

    private final Map<String, String> variables;

    public BashEnvironment(Map<String, String> variables) {
        this.variables = variables;
    }

    /** The arguments start with {@code $0}. */
    public ProcessBuilder bash(String script, String... arguments) {
        ProcessBuilder bash = UserEnvironment.command(
                Stream.concat(Stream.of("bash", "--norc", "-c", startup() + script), Stream.of(arguments))
                        .toList(),
                variables);
        Map<String, String> environment = bash.environment();
        DEFERRED.forEach(environment::remove);
        DROPPED.forEach(environment::remove);
        return bash;
    }

    /** Commands with which each Bash of ours begins. */
    String startup() {
        // With SHLVL below 2, a `bash -c` in the command would take itself for sshd's child and read .bashrc.
        String level = "SHLVL=$((SHLVL + 1)); ";
        String file = variables.getOrDefault("BASH_ENV", "");
        // Only its functions are taken, such as `module`. Its variables would undo the site's setup.
        return file.isEmpty()
                ? level
                : level + "set -a; eval \"$(source " + quoteOnOneLine(file)
                        + " &>/dev/null </dev/null; declare -f)\"; set +a; ";
    }

    /** Commands that restore the deferred variables. Each ends with a semicolon, and there are usually none. */
    public String restoration() {
        StringBuilder commands = new StringBuilder();
        if (variables.containsKey("TMOUT")) {
            // A loop over a slow pipe would otherwise end early, with success.
            commands.append("read() { TMOUT= builtin read \"$@\"; }; ");
        }
        if (variables.containsKey("CDPATH")) {
            // `cd data` would otherwise leave the sandbox.
            commands.append("cd() { CDPATH= builtin cd \"$@\"; }; ");
        }
        for (String name : DEFERRED) {
            if (variables.containsKey(name)) {
                commands.append("export " + quoteOnOneLine(name + "=" + variables.get(name)) + "; ");
            }
        }
        return commands.toString();
    }
}
