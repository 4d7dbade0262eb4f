package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeptFolderTest extends WorkspaceTest {
    private static final Map<String, String> QUICK = Map.of("FARFLOW_JAVA_OPTS", "-XX:TieredStopAtLevel=1");

    private Workspace.Result shell(String task, String... command) throws Exception {
        return shell(List.of(), task, command);
    }

    private Workspace.Result shell(List<String> prefix, String task, String... command) throws Exception {
        return here.start(prefix, QUICK, ObjectArrays.concat(new String[] {"shell", task, "--"}, command, String.class))
                .finish();
    }

    private List<Path> kept() throws IOException {
        try (Stream<Path> paths = Files.walk(here.folder)) {
            return paths.filter(path -> path.getParent().endsWith("failed")).toList();
        }
    }

    @Test
    void itHasTheTasksFilesAndEnvironmentAndTheCommandRunsAgainThere() throws Exception {
        here.write("my in", "given\n");
        here.write("set/a", "alpha\n");
        here.sites("sites: {a: {setup: export FROM_SETUP=setup}}");
        here.workflow("""
                t:
                  inputs: [my in, set/]
                  outputs: [out/]
                  env: {COLOUR: "red $(false)"}
                  run: mkdir out; echo half >out/part; echo index >set/a.idx; mv "$input" moved; [[ -e fixed ]] || exit 3; echo $TOKEN
                """);
        Workspace.Result run = here.start(List.of("env", "TOKEN=secret"), QUICK, here.runArguments())
                .finish();
        assertThat(run.err()).contains("exit code 3", "Its folder is kept: farflow shell 't'");

        Workspace.Result seen = shell(
                "t",
                "sh",
                "-c",
                "cat \"$input\" moved set/* out/part; echo \"$output $COLOUR $FROM_SETUP $1\"; touch fixed; exit 7",
                "-",
                "it's $x");

        assertThat(seen.out()).isEqualTo("given\ngiven\nalpha\nindex\nhalf\nout/ red $(false) setup it's $x\n");
        assertThat(seen.exit()).isEqualTo(7);
        assertThat(shell("t", "rerun").succeeded().out()).isEqualTo("secret\n");
        assertThat(here.farflow("status", "t").out()).contains("folder kept on a-1", "farflow shell 't'");
        for (Path path : List.of(kept().get(0), kept().get(0).resolve("environment"))) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                    .endsWith("------");
        }

        Files.move(here.path(".farflow"), here.path("moved"));
        assertThat(here.start(QUICK, "shell", "t", "--state", "moved", "--", "true")
                        .finish()
                        .err())
                .contains("works only there");
    }

    @Test
    void editingAnInputThereLeavesTheReplicaAlone() throws Exception {
        String tooLargeToPack = "made" + " ".repeat(5000);
        here.workflow("""
                make: {outputs: [mid, tree/], run: printf 'made%5000s' >mid; mkdir tree; echo leaf >tree/leaf}
                t: {inputs: [mid, tree/], outputs: [o], run: 'ln mid second; cp -al tree copy; exit 1'}
                """);
        here.run();
        try (Stream<Path> files = Files.walk(kept().get(0).resolve("work"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .as("hard links to replicas")
                    .isEmpty();
        }

        assertThat(shell(
                                "t",
                                "bash",
                                "-c",
                                "echo more | tee -a mid second {tree,copy}/leaf >/dev/null; cat mid copy/leaf")
                        .succeeded()
                        .out())
                .isEqualTo(tooLargeToPack + "more\nleaf\nmore\n");

        assertThat(here.farflow("get", "mid").succeeded().out()).isEqualTo(tooLargeToPack);
        here.farflow("get", "tree/", "--out", "fetched").succeeded();
        assertThat(here.read("fetched/leaf")).isEqualTo("leaf\n");
    }

    @ParameterizedTest
    @CsvSource({"true, true, alpha", "true, false, more", "false, false, more"})
    void editingAnInputThereLeavesTheSitesDataAlone(boolean nodeMounts, boolean shellMounts, String lastLine)
            throws Exception {
        assumeTrue(
                new ProcessBuilder("unshare", "-rm", "true").start().waitFor() == 0,
                "this system allows no user namespace");
        here.write("study/raw/a", "alpha\n");
        here.sites("sites: {a: {data: study}}");
        here.workflow("t: {inputs: [raw/a], outputs: [o], run: exit 1}");
        Files.setAttribute(here.write("bin/unshare", "#!/bin/sh\nexit 1\n"), "unix:mode", 0755);
        List<String> noMounts = List.of("env", "PATH=" + here.path("bin") + ":" + System.getenv("PATH"));
        here.start(nodeMounts ? List.of() : noMounts, QUICK, here.runArguments())
                .finish();

        Workspace.Result seen =
                shell(shellMounts ? List.of() : noMounts, "t", "bash", "-c", "echo more >>raw/a; cat raw/a");

        assertThat(seen.out()).startsWith("alpha\n").endsWith(lastLine + "\n");
        assertThat(here.read("study/raw/a")).isEqualTo("alpha\n");
    }

    @Test
    void aMakefilesJobKeepsItsViewWhileOtherJobsGoOn() throws Exception {
        here.write("notes", "noted\n");
        here.write("Makefile", """
                all: bad good
                bad: notes
                \techo trace >tool.log; cat $(CURDIR)/notes >$@; test -e fixed
                good: notes
                \tcp notes $@
                """);
        here.sites("sites: {a: {slots: 1}}");
        assertThat(here.farflow("run", "Makefile", "--sites", "sites.yaml", "--keep-going")
                        .err())
                .contains("farflow shell 'bad'");

        Workspace.Result seen =
                shell("bad", "bash", "-c", "cat tool.log; echo edited >notes; touch fixed; rerun && cat bad");

        assertThat(seen.succeeded().out()).isEqualTo("trace\nedited\n");
        assertThat(List.of(here.read("notes"), here.read("good"))).containsOnly("noted\n");
    }

    @Test
    void itGoesWhenTheTaskSucceedsOnAnyNodeOrIsReused() throws Exception {
        here.sites(TWO_SITES);
        here.workflow("t: {site: a, outputs: [o], retries: 1, run: exit 1}");
        here.run();
        here.workflow("t: {site: b, outputs: [o], timeout: 0.2s, run: sleep 600}");
        assertThat(here.run().err()).contains("timeout", "farflow shell");
        assertThat(kept()).singleElement().asString().contains("/b-1/");

        here.workflow("t: {site: a, outputs: [o], run: touch o}");
        here.run().succeeded();
        assertThat(kept()).isEmpty();

        here.workflow("t: {site: a, outputs: [o], run: touch other}");
        here.run();
        assertThat(kept()).hasSize(1);
        here.workflow("t: {site: a, outputs: [o], run: touch o}");
        here.run().succeeded();
        assertThat(kept()).isEmpty();
        assertThat(here.farflow("status", "t").out()).contains("t: done in run 3");
        assertThat(here.farflow("shell", "t").err()).contains("no folder is kept for task 't'");
    }

    @Test
    void aNodeKeepsTwentyOfWhichEarlierRunsGiveWayAndCleanFreesThem() throws Exception {
        here.sites("sites: {a: {slots: 2}}");
        here.workflow("t: {foreach: {n: %s}, outputs: [o$n], run: head -c 1000000 /dev/zero >junk; exit 1}"
                .formatted(IntStream.range(0, 22).boxed().toList()));
        here.run("--keep-going");
        assertThat(kept()).hasSize(20);
        assertThat(here.farflow("shell", "t").err()).contains("20 tasks of t have a kept folder");

        here.workflow("u: {outputs: [p], run: exit 1}");
        assertThat(here.run().err()).contains("farflow shell 'u'");
        assertThat(here.farflow("status", "t", "--json").json().findValues("folder"))
                .hasSize(19);

        assertThat(here.farflow("clean", "--dry-run").out()).contains("Would free 19.", "20 kept folders");
        assertThat(kept()).hasSize(20);
        assertThat(here.farflow("clean", "--json").json().get("folders").asInt())
                .isEqualTo(20);
        assertThat(kept()).isEmpty();
        assertThat(here.farflow("status", "u").out()).doesNotContain("farflow shell");
    }

    @Test
    void oneThatIsOverTheCapIsNotKeptAndTheMessageSaysSo() throws Exception {
        here.sites("sites: {a: {store: 5MB}}");
        here.workflow("t: {outputs: [o], run: exit 1}");
        here.run();
        here.workflow("t: {outputs: [o], run: head -c 600000 /dev/zero >junk; exit 1}");

        assertThat(here.run().err())
                .contains("Its folder was not kept: it is larger than")
                .doesNotContain("farflow shell");

        assertThat(kept()).isEmpty();
        assertThat(here.farflow("shell", "t").exit()).isEqualTo(Main.BAD_INPUT);
    }

    @Test
    void oneWithConfinedFilesIsNotShownAtHomeNorOneFromBeforeAPatternWasAdded() throws Exception {
        here.write("study/raw/a", "private\n");
        here.write("study/other/b", "open\n");
        String sites = "sites: {desk: {}, clinic: {data: study, confine: [%s], release: [o, p]}}";
        here.sites(sites.formatted("raw"));
        here.workflow("""
                t: {inputs: [raw/a], outputs: [o], run: exit 1}
                u: {site: clinic, inputs: [other/b], outputs: [p], run: exit 1}
                """);
        assertThat(here.run("--keep-going").err()).contains("is confined like its log");

        Workspace.Result refused = here.farflow("shell", "t", "--", "cat", "raw/a");
        assertThat(refused.exit()).isEqualTo(Main.BAD_INPUT);
        assertThat(refused.err()).contains("holds files that may not leave site clinic", "/enter'");
        assertThat(shell("u", "cat", "other/b").succeeded().out()).isEqualTo("open\n");

        here.sites(sites.formatted("raw, other"));
        assertThat(here.farflow("shell", "u").err()).contains("from before its site's confine or release changed");
    }

    @Test
    void withoutACommandItIsAShellAtTheTerminal() throws Exception {
        here.workflow("t: {outputs: [o], run: exit 1}");
        here.run();

        Keyboard.start(here, List.of(), "shell", "t").tryTheShell();

        Keyboard command = Keyboard.start(
                here, List.of(), "shell", "t", "--", "bash", "-c", "trap 'exit 5' INT; echo ready; read -r");
        command.await("ready");
        command.type("\u0003");
        assertThat(command.running().finish().exit()).isEqualTo(5);
    }
}
