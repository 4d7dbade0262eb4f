package dev.farflow.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The samples call no function that runs a command, so no mutant can. */
class MutatedMakeFilesTest {
    private static final String MARKS = ":;|%$()\\#=\"'{}[],*&->/ \t\n\0é";

    @TempDir
    Path folder;

    @Test
    void aMutatedMakefileGivesAWorkflowOrAClearError() throws IOException {
        mutate("Makefile", 150, """
                export N := a b
                .PHONY: all
                all: $(N:%=out/%.y) | out
                \t@echo $^ \\
                \t  done
                out/%.y: %.x
                \t-echo $* $< > $@
                a.x b.x &:
                \techo a.x b.x
                out:
                \techo $@
                """);
    }

    @Test
    void mutatedMakeflowJsonGivesAWorkflowOrAClearError() throws IOException {
        mutate("flow.json", 1500, """
                {"rules": [{"command": "echo", "outputs": ["a", {"dag_name": "b", "task_name": "c"}], "local_job": true},
                  {"command": "echo", "inputs": ["a"], "outputs": ["d"], "category": "k", "environment": {"A": "b"}}],
                 "categories": {"k": {"resources": {"cores": 2, "memory": 10}}}}
                """);
    }

    @Test
    @Tag("servers")
    void aMutatedMakeflowFileGivesAWorkflowOrAClearError() throws IOException {
        mutate("flow.mf", 60, "export X=1\nCORES=2\na->o b:\n\techo $(X) 'x' > o\nc: a b\n\tLOCAL echo > c\n");
    }

    private void mutate(String name, int count, String sample) throws IOException {
        Random random = new Random(6);
        int read = 0;
        for (int i = 0; i < count; i++) {
            StringBuilder text = new StringBuilder(sample);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(text.length());
                String mark = random.nextBoolean() ? "" : String.valueOf(MARKS.charAt(random.nextInt(MARKS.length())));
                text.replace(at, at + random.nextInt(4), mark);
            }
            Path file = Files.writeString(folder.resolve(name), text);
            Throwable thrown = catchThrowable(() -> WorkflowFile.read(file, ReadOptions.DEFAULT));
            if (thrown == null) {
                read++;
            } else {
                assertThat(thrown)
                        .as("%s", text)
                        .isInstanceOf(BadInputException.class)
                        .hasMessageContaining(name);
            }
        }
        assertThat(read).as("mutants that were still workflows").isBetween(1, count - 1);
        assertThat(folder.toFile().list()).containsExactly(name);
    }
}
