package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.journal.History;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.state.StateFolder;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class StoresTest extends WorkspaceTest {
    @Test
    void aChainLargerThanItsStoreRunsByEvictingWhatIsNoLongerNeeded() throws Exception {
        here.sites("sites: {a: {slots: 1, store: 350kB}}");
        StringBuilder chain = new StringBuilder("t0: {outputs: [f0], run: head -c 100000 /dev/zero > f0}\n");
        for (int i = 1; i <= 12; i++) {
            chain.append("t%d: {inputs: [f%d], outputs: [f%d], run: 'cp $input $output'}\n".formatted(i, i - 1, i));
        }
        here.workflow(chain.toString());

        assertThat(here.run("--json").succeeded().json().at("/tasks/ran").asInt())
                .isEqualTo(13);

        assertThat(Listing.of(here.path(".farflow/nodes")).bytes()).isLessThanOrEqualTo(350_000);
        assertThat(here.run("--json").succeeded().json().at("/tasks/reused").asInt())
                .isEqualTo(13);
    }

    @Test
    void aResultThatIsMadeAgainInTheSameRunReplacesItsFirstVersion() throws Exception {
        here.sites("sites: {a: {slots: 2}}");
        here.workflow("""
                draw: {outputs: [drawn], run: date +%N >drawn}
                early: {inputs: [drawn], outputs: [x], run: cp drawn x}
                wipe:
                  outputs: [wiped]
                  run: |
                    until [[ -e $here/go ]]; do sleep 0.05; done
                    find "$here"/.farflow/nodes/*/*/files-v1 -type f -delete
                    touch wiped
                late: {inputs: [drawn, wiped], outputs: [y], run: cp drawn y}
                """);

        CompletableFuture<Workspace.Result> run = CompletableFuture.supplyAsync(here::run);
        try {
            // The file is in the folder a moment before the run knows that.
            Workspace.await(
                    "x is delivered",
                    () -> Journal.consult(StateFolder.in(here.folder), History::deliveries)
                            .orElse(Map.of())
                            .containsKey("x"));
        } finally {
            here.write("go", "");
        }

        assertThat(run.get().succeeded().err()).contains("drawn came out different");
        assertThat(here.read("x")).isEqualTo(here.read("y"));
        assertThat(here.path(".farflow/replaced")).doesNotExist();
    }

    @Test
    void aStoreFullOfNeededFilesFailsTheRunAndWithMoreRoomItCarriesOn() throws Exception {
        here.sites("sites: {a: {slots: 1, store: 250kB}}");
        here.workflow("""
                part: {foreach: {n: [1, 2, 3, 4, 5]}, outputs: [parts/$n], run: 'head -c 100000 /dev/zero > $output'}
                join: {inputs: [parts/*], outputs: [all], run: cat parts/* > all}
                """);

        assertThat(here.run().err()).contains("a-1", "full of files that are still needed");

        here.sites("sites: {a: {slots: 1, store: 2MB}}");
        assertThat(here.run("--json").succeeded().json().at("/tasks/reused").asInt())
                .isEqualTo(3);
    }

    @Test
    void whenANodesStoreVanishesItsFilesAreMadeAgainElsewhere() throws Exception {
        here.sites("sites: {a: {slots: 1, nodes: 2}}");
        here.workflow("""
                make: {outputs: [x], run: echo made > x}
                use:
                  inputs: [x]
                  outputs: [y]
                  run: |
                    if mkdir "$here/once"; then rm -r "${PWD%/tmp/*/*}"; fi
                    cp x y
                """);

        var result = here.run().succeeded();

        assertThat(result.err()).contains("is lost", "x was lost; running make again");
        assertThat(here.read("y")).isEqualTo("made\n");
    }

    @Test
    void inputsThatAreReadAgainLaterDoNotJamACappedStore() throws Exception {
        here.sites("sites: {a: {slots: 1, store: 250kB}}");
        for (int i = 0; i < 6; i++) {
            here.write("in/" + i, "x".repeat(100_000));
        }
        here.workflow("""
        check: {foreach: in/$n, inputs: [in/$n], outputs: [ok/$n], run: touch $output}
        use: {foreach: in/$n, inputs: [in/$n, ok/*], outputs: [out/$n], run: touch $output}
        """);

        assertThat(here.run("--json").succeeded().json().at("/tasks/ran").asInt())
                .isEqualTo(12);
    }

    @Test
    void cleaningACopyOfAProjectLeavesTheOriginalsScratchAlone() throws Exception {
        Workspace original = new Workspace(here.path("original"));
        original.sites("sites: {a: {scratch: ../scratch}}");
        original.workflow("t: {outputs: [x], run: echo made > x}");
        original.run().succeeded();
        Trees.copy(original.folder, here.path("copy"));

        new Workspace(here.path("copy")).farflow("clean", "--all", "--force").succeeded();

        assertThat(original.farflow("get", "x").succeeded().out()).isEqualTo("made\n");
        assertThat(original.farflow("clean", "--all", "--json")
                        .json()
                        .get("replicas")
                        .asInt())
                .isEqualTo(1);
    }
}
