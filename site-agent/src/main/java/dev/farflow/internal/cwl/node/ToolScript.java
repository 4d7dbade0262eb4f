package dev.farflow.internal.cwl.node;

import com.google.common.base.Joiner;
import com.google.gson.JsonNull;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.process.CommandTemplate;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.shell.ShellQuote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Bash that runs a tool's command line in its directory, with its environment and its redirections. */
record ToolScript(CommandTemplate command, Evaluator evaluator, StagedFiles files) {
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

    /** CWL wants an empty environment. These stay, since a site's setup and its GPUs work through them. */
    private static final String OF_THE_NODE = Stream.of("PATH", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES")
            .map(name -> "${%1$s+\"%1$s=$%1$s\"}".formatted(name))
            .collect(Collectors.joining(" "));

    /** The streams are the names of the files for {@code stdout} and {@code stderr}. A container keeps its image's variables. */
    String write(List<CommandLineBuilder.Word> words, Map<String, String> streams, boolean inContainer)
            throws IOException {
        StringJoiner line = new StringJoiner(" ");
        line.add(inContainer ? "env" : "env -i " + OF_THE_NODE);
        environment().forEach((name, value) -> line.add(quote(name + "=" + value)));
        line.add(program(words));
        if (command.stdin() != null) {
            line.add("<" + quote(evaluator.text("stdin", command.stdin(), JsonNull.INSTANCE)));
        }
        String stdout = streams.get("stdout");
        String stderr = streams.get("stderr");
        if (stdout != null) {
            line.add(">" + quote(streamFile(stdout)));
        }
        if (stderr != null) {
            line.add(stderr.equals(stdout) ? "2>&1" : "2>" + quote(streamFile(stderr)));
        }
        String script = "cd " + quote(files.outdir().toString()) + "\n" + line + checkOfStatus();
        if (script.indexOf('\0') >= 0) {
            throw new CwlException("the command line holds a NUL character");
        }
        return script;
    }

    private Map<String, String> environment() {
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put("HOME", files.outdir().toString());
        variables.put("TMPDIR", files.tmpdir().toString());
        command.environment()
                .forEach((name, value) -> variables.put(name, Json.interpolated(evaluator.evaluate(value))));
        return variables;
    }

    private String program(List<CommandLineBuilder.Word> words) {
        if (words.isEmpty()) {
            throw new CwlException("the command line is empty; give the tool a baseCommand");
        }
        String line = words.stream()
                .map(word -> word.quoted() ? quoteIfNeeded(word.text()) : word.text())
                .collect(Collectors.joining(" "));
        if (command.shell()) {
            return "/bin/sh -c " + quote(line);
        }
        // env would take such a program for one more variable.
        return words.get(0).text().contains("=") ? "/bin/sh -c 'exec \"$0\" \"$@\"' " + line : line;
    }

    /** Documents rely on plain words being left as they are, as in a shell command that begins with {@code A=1}. */
    private static String quoteIfNeeded(String word) {
        return PLAIN_WORD.matcher(word).matches() ? word : quote(word);
    }

    private static String quote(String text) {
        return ShellQuote.quote(text);
    }

    private String streamFile(String name) throws IOException {
        Path file = files.outdir().resolve(name).normalize();
        Path parent = file.getParent();
        if (parent == null
                || !parent.startsWith(files.outdir())
                || Files.isSymbolicLink(file)
                || (!parent.equals(files.outdir())
                        && !Files.createDirectories(parent).toRealPath().equals(parent))) {
            throw new CwlException(
                    "stdout and stderr must name a new file in the output directory, not '" + name + "'");
        }
        return file.toString();
    }

    private String checkOfStatus() {
        if (command.successCodes().equals(List.of(0))) {
            return "";
        }
        return " && code=0 || code=$?\n[[ ' " + Joiner.on(' ').join(command.successCodes())
                + " ' == *\" $code \"* ]] || { ((code)) || echo 'exit code 0 is no success for this tool'; exit $((code ? code : 1)); }\n"
                + "echo $code >" + quote(files.exitCodeFile().toString());
    }
}
