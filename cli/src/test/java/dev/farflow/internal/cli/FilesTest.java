package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FilesTest extends WorkspaceTest {
    @Test
    void awkwardNamesAreOnlyNamesEvenInTheCLocale() throws Exception {
        List<String> names = List.of(
                "two words",
                "it's \"quoted\"",
                "$(touch pwned)",
                "star*",
                "100%",
                "-rf",
                "銀河",
                "new\nline",
                "back\\slash,]");
        for (String name : names) {
            here.write(name + ".in", name);
        }
        here.sites(TWO_SITES);
        here.workflow("""
                copy:
                  foreach: $name.in
                  site: b
                  inputs: [$name.in]
                  outputs: [$name.out]
                  run: cat "$input" > "$output"; printf '|%s|%s' "$name" "${LC_ALL:-}" >> "$output"
                """);

        here.start(Map.of("LANG", "C", "LC_ALL", "C"), here.runArguments())
                .finish()
                .succeeded();

        for (String name : names) {
            assertThat(here.read(name + ".out")).isEqualTo(name + "|" + name + "|C");
        }
        assertThat(here.farflow("logs", "copy").succeeded().out()).contains("==> copy[銀河] <==");
    }

    @Test
    void oneTaskCanHaveFiftyThousandInputs() throws Exception {
        Files.createDirectory(here.path("parts"));
        for (int i = 0; i < 50_000; i++) {
            Files.writeString(here.path("parts/a-name-long-enough-to-overflow-any-argument-list-" + i), "x");
        }
        here.workflow("""
                join:
                  inputs: [parts/*]
                  outputs: [size]
                  run: echo "${#inputs[@]} $(xargs -0 cat < "$inputs_file" | wc -c)" > size
                """);

        here.run().succeeded();

        assertThat(here.read("size")).isEqualTo("50000 50000\n");
    }

    @Test
    void anOutputsParentFoldersAreMade() throws Exception {
        here.workflow("t: {outputs: [a/b/c/x], run: echo deep > \"$output\"}");
        here.run().succeeded();
        assertThat(here.read("a/b/c/x")).isEqualTo("deep\n");
    }

    @Test
    void everyKindOfOutputCrossesSitesWithItsModeAndTime() throws Exception {
        here.write("data", "original");
        here.sites(TWO_SITES);
        here.workflow("""
                make:
                  site: b
                  inputs: [data]
                  outputs: [tree/, empty, link, hard, tool]
                  run: |
                    mkdir -p tree/sub tree/hollow; echo leaf > tree/sub/leaf
                    ln -s sub/leaf tree/inner; ln -s ../data tree/outer
                    : > empty; ln -s data link; ln data hard
                    printf '#!/bin/sh\\necho ran\\n' > tool; chmod 750 tool
                    touch -d @1000000000 tool tree/sub/leaf tree/sub
                use:
                  site: a
                  inputs: [tool, tree/]
                  outputs: [used]
                  run: (./tool; cat tree/inner) > used
                """);

        here.run("used", "tree/", "empty", "link", "hard", "tool").succeeded();

        assertThat(here.read("used")).isEqualTo("ran\nleaf\n");
        assertThat(here.path("empty")).isEmptyFile();
        assertThat(here.path("tree/hollow")).isEmptyDirectory();
        assertThat(Files.readSymbolicLink(here.path("tree/inner"))).isEqualTo(Path.of("sub/leaf"));
        for (String copy : List.of("link", "hard", "tree/outer")) {
            assertThat(Files.isSymbolicLink(here.path(copy))).isFalse();
            assertThat(here.read(copy)).isEqualTo("original");
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(here.path("tool"))))
                .isEqualTo("rwxr-x---");
        for (String dated : List.of("tool", "tree/sub", "tree/sub/leaf")) {
            assertThat(Files.getLastModifiedTime(here.path(dated)).toMillis()).isEqualTo(1_000_000_000_000L);
        }
    }

    @Test
    void anOutputReachedThroughALinkIsCopiedNotTaken() throws Exception {
        here.write("mine/x", "mine");
        here.workflow("t: {outputs: [out/x], run: 'rmdir out; ln -s \"$here/mine\" out'}");

        here.run().succeeded();

        assertThat(here.read("mine/x")).isEqualTo("mine");
        assertThat(here.read("out/x")).isEqualTo("mine");
    }

    @Test
    void aTaskMayConsumeItsInput() throws Exception {
        here.write("data", "kept");
        here.workflow("""
                take: {inputs: [data], outputs: [x], run: mv data x}
                later: {inputs: [data, x], outputs: [y], run: cat data x > y}
                """);

        here.run().succeeded();

        assertThat(here.read("y")).isEqualTo("keptkept");
    }

    @Test
    void inputsMayLieAboveTheFolderOrAtAnAbsolutePath() throws Exception {
        here.write("above", "above ");
        Path absolute = here.write("absolute", "absolute");
        Workspace project = new Workspace(here.path("project"));
        project.workflow("t: {inputs: [../above, '" + absolute + "'], outputs: [x], run: 'cat \"${inputs[@]}\" > x'}");

        project.run().succeeded();

        assertThat(project.read("x")).isEqualTo("above absolute");
    }

    @Test
    void aChattyTaskAndOneThatReadsStandardInputBothFinish() throws Exception {
        here.workflow("""
                chatty: {outputs: [x], run: seq 500000; seq 500000 >&2; touch x}
                reader: {outputs: [y], run: cat > y}
                """);

        here.run().succeeded();

        assertThat(here.path("y")).isEmptyFile();
        assertThat(here.farflow("logs", "chatty").out().lines().count()).isEqualTo(1_000_000);
    }

    @Test
    void parametersAreShellVariablesAndOnlyEnvIsExported() throws Exception {
        here.sites("sites: {a: {slots: 2, setup: export FROM_SETUP=yes}}");
        here.write("flow.yaml", """
                params: {word: plain}
                tasks:
                  t:
                    cores: 2
                    env: {SHARED: no}
                    outputs: [x]
                    run: echo "$word $cores $(printenv word || echo unexported) $(printenv SHARED) $FROM_SETUP" > x
                """);

        here.run("--param", "word=$(id) 'x'").succeeded();

        assertThat(here.read("x")).isEqualTo("$(id) 'x' 2 unexported no yes\n");
    }

    @Test
    void aPatternSkipsAResultThatNoTaskMakesAnyMore() throws Exception {
        String list = "list: {inputs: [out/*], outputs: [listed], run: 'echo \"${inputs[@]}\" > listed'}\n";
        here.workflow("part: {foreach: {n: [1, 2]}, outputs: [out/$n], run: 'touch \"$output\"'}");
        here.run().succeeded();

        here.workflow("part: {foreach: {n: [1]}, outputs: [out/$n], run: 'touch \"$output\"'}\n" + list);
        here.run().succeeded();

        assertThat(here.read("listed")).isEqualTo("out/1\n");
    }
}
