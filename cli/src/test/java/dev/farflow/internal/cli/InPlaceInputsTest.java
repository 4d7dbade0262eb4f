package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.MoreFiles;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.store.StoreLayout;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Inputs under {@code data} are read where they lie, and behave as a task's own copies would. */
class InPlaceInputsTest extends WorkspaceTest {
    /** Each has its own way of showing the files to a task. */
    enum Node {
        AS_IT_IS,
        OF_A_PLAIN_USER,
        WITHOUT_NAMESPACES
    }

    @BeforeEach
    void putDataAtTheSite() throws IOException {
        here.write("study/raw/a", "alpha\n");
        here.write("study/set/sub/b", "beta\n");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(here.path("study/raw/z.gz")))) {
            out.write("zeta\n".getBytes(UTF_8));
        }
        here.sites("sites: {a: {slots: 2, data: study, scratch: stores}}");
    }

    private Workspace.Result runOn(Node node, String... options) throws Exception {
        Files.setAttribute(here.write("bin/unshare", "#!/bin/sh\nexit 1\n"), "unix:mode", 0755);
        List<String> prefix = switch (node) {
            case AS_IT_IS -> List.of();
            case OF_A_PLAIN_USER -> List.of("unshare", "--map-user=1234", "--map-group=1234");
            case WITHOUT_NAMESPACES -> List.of("env", "PATH=" + here.path("bin") + ":" + System.getenv("PATH"));
        };
        return here.start(prefix, Map.of(), here.runArguments(options)).finish();
    }

    private static void assumeItExists(Node node) throws Exception {
        assumeTrue(
                node == Node.WITHOUT_NAMESPACES
                        || new ProcessBuilder("unshare", "-rm", "true").start().waitFor() == 0,
                "this system allows no user namespace");
    }

    @ParameterizedTest
    @EnumSource
    void commandsGiveWhatTheyWouldOnPlainFiles(Node node) throws Exception {
        assumeItExists(node);
        here.workflow("""
                same: {inputs: [raw/a], outputs: [out/same], run: '[[ raw/a -ef $here/study/raw/a ]] && id -u >$output'}
                link: {inputs: [raw/a], outputs: [out/link], run: 'ln -s ../raw/a $output'}
                hard: {inputs: [raw/a], outputs: [out/hard], run: 'ln raw/a $output'}
                move: {inputs: [raw/a], outputs: [out/move], run: 'mv raw/a $output'}
                unzip: {inputs: [raw/z.gz], outputs: [out/unzip], run: 'gunzip raw/z.gz; mv raw/z $output'}
                tar: {inputs: [set/], outputs: [out/tar], run: 'tar c set | tar xO >$output'}
                tree: {inputs: [set/], outputs: [out/tree/], run: 'cp -a set out/tree'}
                index: {inputs: [raw/a], outputs: [out/index], run: 'rev raw/a >raw/a.idx; cp raw/a.idx $output'}
                """);

        runOn(node).succeeded();

        assertThat(here.read("out/same").equals("1234\n")).isEqualTo(node == Node.OF_A_PLAIN_USER);
        assertThat(List.of(here.read("out/link"), here.read("out/hard"), here.read("out/move")))
                .containsOnly("alpha\n");
        assertThat(here.read("out/unzip")).isEqualTo("zeta\n");
        assertThat(List.of(here.read("out/tar"), here.read("out/tree/sub/b"))).containsOnly("beta\n");
        assertThat(Files.isSymbolicLink(here.path("out/tree/sub/b"))).isFalse();
        assertThat(here.read("out/index")).isEqualTo("ahpla\n");
        assertThat(here.path("study/raw").toFile().list()).containsExactlyInAnyOrder("a", "z.gz");
        assertThat(Files.getAttribute(here.path("study/raw/a"), "unix:nlink")).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void aTaskThatChangesItsInputIsCaughtAndWherePossibleDoesNoHarm(Node node) throws Exception {
        assumeItExists(node);
        here.workflow("""
                append: {inputs: [raw/a], outputs: [one], run: 'echo more >>raw/a; touch one'}
                edit: {inputs: [set/], outputs: [two], run: 'sed -i s/b/z/ set/sub/b; touch two'}
                """);

        Workspace.Result result = runOn(node, "--keep-going");

        assertThat(result.exit()).isEqualTo(Main.FAILED);
        assertThat(result.err()).contains("it changed its input raw/a", "it changed its input set/");
        assertThat(here.read("study/set/sub/b")).isEqualTo("beta\n");
        if (node == Node.WITHOUT_NAMESPACES) {
            assertThat(result.err()).contains("allows no mount namespace");
        } else {
            assertThat(here.read("study/raw/a")).isEqualTo("alpha\n");
        }
    }

    @Test
    void aRecipeThatGoesOnAfterAFailedEditIsCaughtHoweverMuchItPrints() throws Exception {
        here.write("work/Makefile", "out: raw/a\n\tsed -i s/a/X/ raw/a; seq 100000; cp raw/a out\n");

        Workspace.Result result = here.farflow("run", "work/Makefile", "--sites", "sites.yaml");

        assertThat(result.exit()).isEqualTo(Main.FAILED);
        assertThat(result.err()).contains("it changed its input raw/a");
        assertThat(here.read("study/raw/a")).isEqualTo("alpha\n");
    }

    @Test
    void copiesAtTwoSitesMustAgreeThoughTheirSizesDo() throws Exception {
        here.write("mirror/raw/a", "alpha\n");
        here.sites("sites: {a: {data: study}, b: {data: mirror}}");
        here.workflow("t: {site: b, inputs: [raw/a], outputs: [out], run: cp raw/a out}");
        here.run().succeeded();

        here.write("mirror/raw/a", "omega\n");
        Workspace.Result result = here.run();

        assertThat(result.exit()).isEqualTo(Main.BAD_INPUT);
        assertThat(result.err()).contains("the copies of raw/a at a and b differ");
    }

    @Test
    void theStoresHoldOnlyOutputsAndAChangedInputIsNoticed() throws Exception {
        here.sites(here.read("sites.yaml").replace("slots: 2", "nodes: 2"));
        here.workflow("count: {foreach: raw/$n, inputs: [raw/$n], outputs: [n/$n], run: 'wc -c <$input >$output'}");
        here.run().succeeded();
        Map<String, Long> held = new HashMap<>();
        try (Stream<Path> files = Files.walk(here.path("stores"))) {
            for (Path folder : files.filter(file -> file.endsWith("files-v1")).toList()) {
                held.putAll(StoreLayout.holdings(folder.getParent()));
            }
        }
        List<String> outputs = new ArrayList<>();
        for (Path output : MoreFiles.listFiles(here.path("n"))) {
            outputs.add(ReplicaKey.of("n/" + output.getFileName(), Trees.identify(output)));
        }
        assertThat(held.keySet()).isNotEmpty().hasSameElementsAs(outputs);

        here.write("study/raw/a", "longer now\n");

        assertThat(here.run("--json").succeeded().json().at("/tasks/ran").asInt())
                .isOne();
        assertThat(here.read("n/a")).isEqualTo("11\n");
    }

    @Test
    void aTaskWithThousandsOfInputsReadsThemInPlaceAndCannotHarmThem() throws Exception {
        assumeItExists(Node.AS_IT_IS);
        for (int n = 0; n < 1500; n++) {
            here.write("study/many/" + n, "x\n");
        }
        here.workflow("""
                all:
                  inputs: [many/*]
                  outputs: [n]
                  run: |
                    [[ many/7 -ef $here/study/many/7 ]]
                    (echo more >>many/7) 2>/dev/null || cat many/* | wc -l >n
                """);

        here.run().succeeded();

        assertThat(here.read("n")).isEqualTo("1500\n");
    }
}
