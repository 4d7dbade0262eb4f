package dev.farflow.internal.snakemake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.listing.ListedJob;
import dev.farflow.internal.listing.ScriptedListerTest;
import dev.farflow.internal.workflow.LargestNode;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a job takes to its node: its code, its share of the Snakefile's values, its wrapper and its stored inputs. */
@Tag("servers")
class SnakemakeJobsTest extends ScriptedListerTest {
    private JobList list(String snakefile, Map<String, String> params) throws IOException {
        return new SnakemakeLister()
                .list(new ListRequest(
                        write("Snakefile", snakefile),
                        List.of(),
                        params,
                        warnings::add,
                        Set.of(),
                        folder,
                        Map.of("XDG_CACHE_HOME", node.resolve("cache").toString(), "no_proxy", "*"),
                        LargestNode.thisMachine()));
    }

    @Test
    void aJobDependsOnlyOnTheValuesThatItCanReach() throws Exception {
        String flow = """
                configfile: "config.yaml"
                DOSE = config["doses"]
                UNIT = "echo {config[unit]}"
                def dose(sample, factor=2):
                    return DOSE[sample] * factor
                rule all:
                    input: expand("{s}.{kind}", s=DOSE, kind=["run", "script", "total"])
                rule block:
                    output: "{s}.run"
                    run:
                        print(dose(wildcards.s), flush=True)
                        shell(UNIT)
                rule scripted:
                    output: "{s}.script"
                    script: "dose.py"
                rule total:
                    output: "{s}.total"
                    run: print(sum(DOSE.values()))
                """;
        write("dose.py", "print(snakemake.config['doses'][snakemake.wildcards.s])");
        write("config.yaml", "{unit: mg, doses: {a: 5, b: 7}}");
        JobList before = list(flow, Map.of());
        write("config.yaml", "{unit: mg, doses: {a: 5, b: 8, c: 9}}");
        JobList after = list("# A remark moves every line.\n" + flow, Map.of());

        assertThat(before.jobs())
                .filteredOn(job -> job.script().equals(job(after, job.id()).script()))
                .extracting(ListedJob::id)
                .containsExactly("block[a]", "scripted[a]");
        assertThat(runOnANode(job(after, "block[b]"), "rm Snakefile config.yaml"))
                .isEqualTo("16\nmg\nexit 0");
        assertThat(runOnANode(job(after, "scripted[b]"), "rm Snakefile config.yaml"))
                .isEqualTo("8\nexit 0");
    }

    @Test
    void aScriptThatGetsTheJobByAnotherNameHasTheWholeConfiguration() throws Exception {
        write("s.py", "from __main__ import snakemake as smk\nprint(smk.config.get('limit', 'absent'))");
        JobList list = list("""
                ALIAS = SEEN = {"x": 1}
                rule all:
                    input: "a", "b"
                rule scripted:
                    output: "a"
                    script: "s.py"
                rule block:
                    output: "b"
                    run:
                        SEEN["x"] = 2
                        print(ALIAS["x"])
                """, Map.of("limit", "5"));

        assertThat(runOnANode(job(list, "scripted"))).isEqualTo("5\nexit 0");
        assertThat(runOnANode(job(list, "block"))).isEqualTo("2\nexit 0");
    }

    @Test
    void aCommandIsFilledFromTheVariablesOfItsOwnModule() throws IOException {
        write("module.smk", """
                name = "mine"
                rule say:
                    shell: "echo {name} {config[word]}"
                """);

        JobList list = list("""
                module inner:
                    snakefile: "module.smk"
                    config: {"word": "inner"}
                use rule say from inner
                """, Map.of("word", "outer"));

        assertThat(job(list, "say").traits().text()).isEqualTo("echo mine inner");
    }

    @Test
    void aRunBlockGetsTheStateThatLoadingLeavesInALibrary() throws Exception {
        JobList list = list("""
                import random
                random.seed(1)
                rule draw:
                    run: print(random.random())
                """, Map.of());

        assertThat(runOnANode(job(list, "draw"))).isEqualTo("0.13436424411240122\nexit 0");
    }

    @Test
    void aWrapperIsFetchedOnceAndTravelsWithItsJob() throws Exception {
        String flow = """
                rule all:
                    input: "a", "b"
                rule greet:
                    output: "{name,.}"
                    wrapper: "v1.2.3/bio/greet"
                """;
        Map<String, String> served = Map.of(
                "/v1.2.3/bio/greet/wrapper.py", "print('hello', snakemake.output[0])",
                "/v1.2.3/bio/greet/environment.yaml", "dependencies: [jq]");
        List<String> asked = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            asked.add(exchange.getRequestURI().getPath());
            byte[] body =
                    served.getOrDefault(exchange.getRequestURI().getPath(), "").getBytes(UTF_8);
            exchange.sendResponseHeaders(body.length == 0 ? 404 : 200, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        Map<String, String> prefix = Map.of(
                "snakemake.wrapper-prefix",
                "http://127.0.0.1:" + server.getAddress().getPort());
        try {
            list(flow, prefix);
            ListedJob job = job(list(flow, prefix), "greet[b]");

            assertThat(asked).containsExactlyInAnyOrderElementsOf(served.keySet());
            assertThat(Path.of(String.valueOf(job.settings().get("conda")))).hasContent("dependencies: [jq]");
            assertThat(runOnANode(job)).isEqualTo("hello b\nexit 0");
            assertThatThrownBy(() -> list(flow.replace("bio/greet", "bio/absent"), prefix))
                    .hasMessageContaining("rule greet has the wrapper v1.2.3/bio/absent");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aRemoteInputIsAUriThatTheJobFindsUnderItsLocalPath() throws Exception {
        ListedJob job = job(list("""
                from snakemake.remote.HTTP import RemoteProvider
                rule get:
                    input: RemoteProvider().remote("example.invalid/data/a.txt")
                    shell: "cat {input}"
                """, Map.of()), "get");
        String uri = "https://example.invalid/data/a.txt";

        assertThat(job.inputs()).containsExactly(uri);
        assertThat(runOnANode(
                        job, "f='%s'; mkdir -p \"${f%%/*}\"; echo staged > \"$f\"".formatted(Workflow.stagedPath(uri))))
                .isEqualTo("staged\nexit 0");
    }
}
