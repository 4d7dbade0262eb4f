package dev.farflow.internal.sandbox;

import static dev.farflow.internal.shell.ShellQuote.quoteOnOneLine;

import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.software.TaskSoftware;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The Bash that sets an attempt's variables and runs its command. Every value is quoted, so none can become code. */
final class TaskScript {
    private static final Pattern OWN_PROCESS_ID = Pattern.compile("\\$\\$|\\$\\{\\$|PPID");

    private TaskScript() {}

    /** All on one line, so that the line numbers in Bash's messages are those of the command. */
    static String of(Wire.Start start, Path folder, Path inputsFile, TaskSoftware software) {
        StringJoiner script = new StringJoiner("; ", "", "\n");
        script.add("set -euo pipefail");
        script.add("builtin cd " + quoteOnOneLine(folder.toString()));
        addExports(script, start, software);
        addVariables(script, start, inputsFile);
        script.add("SECONDS=0");
        script.add("eval -- " + quoteOnOneLine(start.getScript()));
        return script.toString();
    }

    static void addExports(StringJoiner script, Wire.Start start, TaskSoftware software) {
        software.environment(start.getEnvironmentMap())
                .forEach((name, value) -> script.add("export " + quoteOnOneLine(name + "=" + value)));
    }

    /** Those that the command's programs do not inherit. */
    static void addVariables(StringJoiner script, Wire.Start start, Path inputsFile) {
        start.getVariablesMap()
                .forEach((name, value) ->
                        script.add("printf -v " + quoteOnOneLine(name) + " %s " + quoteOnOneLine(value)));
        addPaths(script, "input", start.getInputsList());
        addPaths(script, "output", start.getOutputsList());
        script.add("inputs_file=" + quoteOnOneLine(inputsFile.toString()));
        script.add("cores=" + start.getCores());
        script.add("__farflow_attempt=" + (start.getFailures() + 1));
    }

    static String inputsFile(Wire.Start start) {
        return start.getInputsList().stream()
                .map(path -> asArgument(path) + '\0')
                .collect(Collectors.joining());
    }

    /** In a subshell {@code $$} is the parent's id, so a command that uses it gets a Bash of its own. */
    static boolean needsOwnShell(Wire.Start start) {
        return OWN_PROCESS_ID.matcher(start.getScript()).find();
    }

    private static void addPaths(StringJoiner script, String name, List<String> paths) {
        script.add(paths.stream()
                .map(path -> quoteOnOneLine(asArgument(path)))
                .collect(Collectors.joining(" ", name + "s=(", ")")));
        if (!paths.isEmpty()) {
            script.add(name + "=${" + name + "s[0]}");
        }
    }

    /** Keeps a name from being taken for an option. */
    private static String asArgument(String path) {
        return path.startsWith("-") ? "./" + path : path;
    }
}
