package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("servers")
class GfarmRunTest extends WorkspaceTest {
    /** Each input names the node that holds it. Neither round robin nor halving would give this order. */
    private static final List<String> HOLDERS = List.of("a2", "a1", "a1", "a2");

    private static final String TASKS = """
            tag:
              foreach: gfarm:///raw/$n
              inputs: ["gfarm:///raw/$n"]
              outputs: [tagged/$n]
              run: echo "$n ran on $(hostname) with an input on $(cat "$input")" >"$output"
            """;

    @Test
    void tasksGoToTheirInputsAndOutputsStayWithTheirTasksAndOutliveScratch() throws Exception {
        try (WideArea area = new WideArea("--sites", "a", "--gfarm", "a", "--slots", "2")) {
            shell(area, "gfmkdir /raw");
            for (int n = 0; n < HOLDERS.size(); n++) {
                shell(area, "echo %1$s | gfreg -h %1$s - /raw/%2$d".formatted(HOLDERS.get(n), n));
            }
            here.sites(area.dedicatedSites());
            here.workflow(TASKS + "gather: {inputs: [tagged/*], outputs: [all], run: 'cat \"${inputs[@]}\" >all'}");

            run(area);

            List<String> expected = IntStream.range(0, HOLDERS.size())
                    .mapToObj(n -> "%1$d ran on %2$s with an input on %2$s".formatted(n, HOLDERS.get(n)))
                    .toList();
            assertThat(here.read("all").lines()).containsExactlyElementsOf(expected);
            assertThat(shell(area, """
                            depot=/farflow/$(gfls /farflow)/a
                            for key in $(gfls $depot); do echo "$(gfexport $depot/$key) lies on $(gfwhere $depot/$key)"; done
                            """).lines())
                    .containsAll(IntStream.range(0, HOLDERS.size())
                            .mapToObj(n -> expected.get(n) + " lies on " + HOLDERS.get(n))
                            .toList());

            deleteStore(area, "a1");
            deleteStore(area, "a2");
            here.workflow(TASKS + """
                    gather:
                      site: near
                      inputs: ["tagged/*", "gfarm:///raw/0"]
                      outputs: [all]
                      run: cat "${inputs[@]}" >all
                    """);
            here.sites(here.read("sites.yaml").replaceFirst("(?m)^sites:\n", "sites:\n  near: {slots: 1}\n"));

            assertThat(run(area).json().at("/tasks/ran").asInt()).isEqualTo(1);
            assertThat(here.read("all")).isEqualTo(String.join("\n", expected) + "\na2\n");
        }
    }

    @Test
    void anOutputInGfarmIsNotMadeAgainWhenItsNodeIsLost() throws Exception {
        try (WideArea area = new WideArea("--sites", "a", "--gfarm", "a", "--slots", "1")) {
            here.sites(area.dedicatedSites());
            here.workflow("""
                    make: {outputs: [data], run: 'hostname >>"$here/made-on"; echo kept >data'}
                    pause:
                      inputs: [data]
                      outputs: [copy]
                      run: echo >"$here/paused-on-$(hostname)"; until [[ -e $here/go ]]; do sleep 0.05; done; cp data copy
                    use: {inputs: [data, copy], outputs: [result], run: cat data copy >result}
                    """);
            Workspace.Running run = here.start(area.atHome(), Map.of(), here.runArguments());
            here.awaitLine("made-on");
            String maker = here.read("made-on");
            here.awaitLine("paused-on-" + maker.strip());
            deleteStore(area, maker.strip());
            here.awaitLine("paused-on-" + (maker.equals("a1\n") ? "a2" : "a1"));
            here.write("go", "");

            assertThat(run.finish().succeeded().err())
                    .contains("node " + maker.strip() + " is lost")
                    .doesNotContain("running make again");
            assertThat(here.read("made-on")).isEqualTo(maker);
            assertThat(here.read("result")).isEqualTo("kept\nkept\n");
        }
    }

    private static void deleteStore(WideArea area, String node) throws IOException {
        // No deeper, since a live agent's temporary files come and go there.
        try (Stream<Path> files = Files.walk(area.scratchOf(node), 4)) {
            Trees.delete(
                    files.filter(file -> file.endsWith("files-v1")).findFirst().orElseThrow());
        }
    }

    private Workspace.Result run(WideArea area) throws Exception {
        return here.start(area.atHome(), Map.of(), here.runArguments("--json"))
                .finish()
                .succeeded();
    }

    private static String shell(WideArea area, String script) throws IOException {
        return area.control("on", "a", "bash", "-ec", script);
    }
}
