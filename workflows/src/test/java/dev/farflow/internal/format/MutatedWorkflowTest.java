package dev.farflow.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MutatedWorkflowTest extends WorkflowFolder {
    private static final String YAML = WorkflowFileTest.WORDS + """
              a: &a {run: x, cores: 2, memory: 1GB, after: [count], env: {A: "\\u00e9"}, timeout: 1h30m}
              b: {<<: *a, inputs: [texts/], outputs: [d/], estimate: {time: 1e1, size: [1MB]}}
              c: {foreach: "gfarm:///r/$n.fits", inputs: ["gfarm:///r/$n.*", "https://h/a?x=*"], run: x}
            results: [c, top.txt, grid/*, b]
            """;
    private static final String JSON = """
            {"params": {"p": 1.10}, "tasks": {
              "a": {"foreach": "texts/$b.txt", "inputs": ["texts/$b.*"], "outputs": ["o/${b}_$p"], "run": "x"},
              "b": {"foreach": {"n": [1, 2]}, "inputs": ["o/*"], "files": ["sftp://me@h:22/*/", "gfarm:///r/"],
                    "after": ["a"], "retries": 1, "run": "x"}}}
            """;
    private static final List<String> SPLINTERS = List.of(
            "$",
            "*",
            "/",
            "..",
            "://",
            "@",
            "../",
            ".",
            "{",
            "}",
            "[",
            "]",
            ",",
            ":",
            ": ",
            "\"",
            "'",
            "\\",
            "\n",
            "\t",
            " ",
            "&a ",
            "*a",
            "<<: ",
            "!",
            "!!",
            "%",
            "? ",
            "- ",
            "|",
            ">",
            "#",
            "---\n",
            "null",
            "~",
            "-1",
            "99999999999999999999",
            "\0",
            "😀",
            "\\ud800",
            "\\U",
            "\\x",
            "\r",
            "\uFEFF",
            "\u2028");

    @ParameterizedTest
    @ValueSource(strings = {"flow.yaml", "flow.json"})
    void aDamagedFileGivesAWorkflowOrAnErrorThatNamesIt(String name) throws IOException {
        create("texts/moby.txt", "texts/emma.txt");
        Path file = folder().resolve(name);
        ReadOptions options = ReadOptions.DEFAULT.withUris(
                new ListedUris("gfarm:///r/a.fits", "https://h/a?x=*", "sftp://me@h:22/d/x"));
        WorkflowFile.read(Files.writeString(file, name.endsWith(".json") ? JSON : YAML), options);
        Random random = new Random(2012);
        int accepted = 0;
        int refused = 0;
        for (int round = 0; round < 3000; round++) {
            byte[] damaged = damage(name.endsWith(".json") ? JSON : YAML, random);
            try {
                WorkflowFile.read(Files.write(file, damaged), options);
                accepted++;
            } catch (BadInputException e) {
                assertThat(e.getMessage())
                        .startsWith(file.toString())
                        .doesNotContain("Exception", "Feature", "REDACTED");
                refused++;
            } catch (RuntimeException e) {
                throw new AssertionError(new String(damaged, UTF_8), e);
            }
        }
        assertThat(accepted).isGreaterThan(50);
        assertThat(refused).isGreaterThan(50);
    }

    private static byte[] damage(String original, Random random) {
        StringBuilder text = new StringBuilder(original);
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int start = random.nextInt(text.length());
            int end = Math.min(text.length(), start + random.nextInt(6));
            switch (random.nextInt(4)) {
                case 0 -> text.delete(start, end);
                case 1 -> text.insert(random.nextInt(text.length()), text.substring(start, end));
                case 2 -> text.insert(start, SPLINTERS.get(random.nextInt(SPLINTERS.size())));
                default -> text.replace(start, end, SPLINTERS.get(random.nextInt(SPLINTERS.size())));
            }
        }
        byte[] bytes = text.toString().getBytes(UTF_8);
        if (random.nextInt(10) == 0) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }
        return random.nextInt(10) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
    }
}
