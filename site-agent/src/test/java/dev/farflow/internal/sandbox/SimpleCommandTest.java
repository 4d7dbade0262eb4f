package dev.farflow.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimpleCommandTest {
    @ParameterizedTest
    @ValueSource(strings = {"cat", "cat a b > c", "cat \"$input\" >\"$output\" 2>&1\n", "cat ${inputs[@]} # why"})
    void oneProgramIsRecognised(String script) {
        assertThat(SimpleCommand.programOf(script)).contains("cat");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "cat a; cat b",
                "cat a && b",
                "cat a | b",
                "cat a &",
                "cat a\ncat b",
                "cat <(a)",
                "cat $(a)",
                "cat `a`",
                "A=1 cat",
                "./cat",
                "$program",
                "echo a",
                "time cat",
                "if",
                "cat=1",
                "cat<<E\nE"
            })
    void anythingElseIsLeftToBash(String script) {
        assertThat(SimpleCommand.programOf(script)).isEmpty();
    }

    @Test
    void noWordOfThisBashIsTakenForAProgram() throws Exception {
        try (var words = new ProcessBuilder("bash", "-c", "compgen -bk").start().inputReader()) {
            assertThat(words.lines())
                    .contains("cd")
                    .allMatch(word -> SimpleCommand.programOf(word).isEmpty());
        }
    }
}
