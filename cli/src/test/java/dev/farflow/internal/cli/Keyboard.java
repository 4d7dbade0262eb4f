package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs farflow at a real terminal of 31 rows and 97 columns, and types into it. */
record Keyboard(Workspace here, Workspace.Running running) {
    private static final String AT_A_TERMINAL =
            "SHELL=$BASH exec script -qfec \"tty >terminal; stty rows 31 cols 97; stty -g >before; $(printf '%q ' \"$@\"); status=\\$?; stty -g >after; exit \\$status\" /dev/null";

    static Keyboard start(Workspace here, List<String> prefix, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(List.of("bash", "-c", AT_A_TERMINAL, "-"));
        return new Keyboard(
                here,
                here.start(command, Map.of("TERM", "dumb", "FARFLOW_JAVA_OPTS", "-XX:TieredStopAtLevel=1"), arguments));
    }

    void type(String keys) throws IOException {
        running.process().getOutputStream().write(keys.getBytes(UTF_8));
        running.process().getOutputStream().flush();
    }

    void await(String text) throws Exception {
        Workspace.await(
                "the screen shows " + text,
                () -> Files.readString(running.out()).contains(text));
    }

    /** Checks that a shell there has the terminal's size and follows it, and that Ctrl-C ends only its command. */
    void tryTheShell() throws Exception {
        await("(failed task)");
        type("stty size\n");
        await("31 97");
        type(
                "until [[ $(stty size) == '40 97' ]]; do sleep 0.05; done; bash -c 'echo wait$((1 + 1)); exec sleep 600'\n");
        List<String> resize = List.of("stty", "-F", here.read("terminal").strip(), "rows", "40");
        assertThat(new ProcessBuilder(resize).start().waitFor()).isZero();
        await("wait2");
        type("\u0003");
        await("^C");
        type("exit $(($? - 100))\n");
        assertThat(running.finish().exit()).isEqualTo(30);
        assertThat(here.read("after")).isEqualTo(here.read("before"));
    }
}
