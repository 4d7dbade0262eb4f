package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs long enough for tasks to be sent ahead of their slots. */
class BriefTasksTest extends WorkspaceTest {
    private void manyTasks(IntFunction<String> command) throws Exception {
        here.workflow(IntStream.range(0, 200)
                .mapToObj(i -> "t" + i + ": {run: '" + command.apply(i) + "'}\n")
                .collect(Collectors.joining()));
    }

    @Test
    void eachRunsOnceAndNeverMoreThanTheSlots() throws Exception {
        here.sites("sites: {a: {slots: 2}}");
        manyTasks(
                i -> "echo + >> $here/marks; " + (i == 100 || i == 101 ? "sleep 1.5; " : "") + "echo - >> $here/marks");

        var result = here.run("--json").succeeded();

        List<String> marks = here.read("marks").lines().toList();
        assertThat(marks).hasSize(400);
        int running = 0;
        for (String mark : marks) {
            running += mark.equals("+") ? 1 : -1;
            assertThat(running).isBetween(0, 2);
        }
        assertThat(result.json().at("/tasks/ran").asInt()).isEqualTo(200);
        assertThat(here.farflow("logs", "t102").out()).doesNotContain("attempt");
    }

    @Test
    void noneStartsAfterAFailure() throws Exception {
        here.sites("sites: {a: {slots: 1}}");
        manyTasks(i -> "echo " + i + " >> $here/marks; test " + i + " != 100");

        assertThat(here.run().exit()).isEqualTo(1);
        assertThat(here.read("marks")).endsWith("\n100\n");
    }

    @Test
    void aDeathBySignalIsExplained() throws Exception {
        here.write("crash.sh", "kill -SEGV $$");
        here.workflow("""
        missing: {run: no-such-program}
        crash: {inputs: [crash.sh], run: bash crash.sh}
        unset: {run: cat $nothing}
        """);

        assertThat(here.run("--keep-going").err())
                .contains(
                        "no-such-program: command not found",
                        "exit code 139",
                        "had a segmentation fault",
                        "nothing: unbound variable");
    }
}
