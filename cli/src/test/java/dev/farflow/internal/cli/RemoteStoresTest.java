package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Gfarm, HDFS and S3, each at a remote site, with the commands that reach into them. */
class RemoteStoresTest extends TestbedTest {
    private static final List<String> HOLDERS = List.of("2", "1", "1", "2");

    private static final String TASKS = """
            g: {site: a, foreach: g/$n, inputs: [g/$n], outputs: [tag/g$n], run: 'echo "$(<$input) $HOSTNAME" >$output'}
            h: {site: b, foreach: h/$n, inputs: [h/$n], outputs: [tag/h$n], run: 'echo "$(<$input) $HOSTNAME" >$output'}
            s: {site: c, foreach: s/$n, inputs: [s/$n], outputs: [tag/s$n], run: 'echo "$(<$input) $HOSTNAME" >$output; seq 200000'}
            all: {site: c, inputs: [tag/*], outputs: [all], run: 'cat tag/* >all'}
            """;

    private String shell(String host, String script) throws IOException {
        return area.control("on", host, "bash", "-ec", script);
    }

    private Workspace.Result farflow(String... arguments) throws Exception {
        return start(arguments).finish().succeeded();
    }

    /** One test, since the servers take long to start. */
    @Test
    void eachHoldsInputsAndOutputsAndPublishedResults() throws Exception {
        build("--sites", "a,b,c", "--gfarm", "a", "--hdfs", "b", "--s3", "c", "--slots", "2");
        putInputs();
        amendSites("ssh: 'a'", "ssh: a\n    data: gfarm:///study");
        amendSites("ssh: 'b'", "ssh: b\n    data: hdfs:///study");
        amendSites("ssh: 'c'", "ssh: c\n    data: s3://bucket-c/study");
        amendSites("sshConfig:", """
                publish:
                  - {files: tag/g0, to: "hdfs:///shelf"}
                  - {files: tag/h0, to: "s3://bucket-c/shelf"}
                  - {files: tag/s0, to: "gfarm:///shelf"}
                sshConfig:""");
        here.workflow(TASKS);

        JsonNode report = run();

        String all = "a2 a2\na1 a1\na1 a1\na2 a2\nb2 b2\nb1 b1\nb1 b1\nb2 b2\nc c\n";
        assertThat(here.read("all")).isEqualTo(all);
        assertThat(report.get("locality").findValuesAsText("nodeLocalReads")).containsExactly("4", "4");
        assertThat(report.get("locality").findValuesAsText("siteLocalReads")).containsExactly("4", "4");
        assertThat(shell("a", "gfexport /shelf/tag/s0")).isEqualTo("c c\n");
        assertThat(shell("b", "hdfs dfs -cat /shelf/tag/g0")).isEqualTo("a2 a2\n");
        assertThat(shell("c", "s3 get s3://bucket-c/shelf/tag/h0")).isEqualTo("b2 b2\n");
        assertThat(farflow("logs", "s[0]").out()).startsWith("1\n2\n").hasLineCount(200_000);

        for (String node : List.of("a1", "a2", "b1", "b2", "c")) {
            shell(node, "rm -r \"$TESTBED\"/scratch/farflow*");
        }
        assertThat(farflow("get", "tag/h1").out()).isEqualTo("b1 b1\n");
        assertThat(run("--force", "all").at("/tasks/ran").asInt()).isOne();
        assertThat(here.read("all")).isEqualTo(all);

        farflow("clean", "--all");
        assertThat(shell("a", "gfls /farflow/$(gfls /farflow)/a")).isEmpty();
        assertThat(shell("b", "hdfs dfs -ls '/farflow/*/b'")).isEmpty();
        assertThat(shell("c", "s3 ls s3://bucket-c/").lines().filter(key -> !key.endsWith("/")))
                .containsExactlyInAnyOrder("study/s/0", "shelf/tag/h0");
    }

    /** Each input names the node that holds it. */
    private void putInputs() throws IOException {
        shell("a", "gfmkdir -p /study/g");
        for (int n = 0; n < HOLDERS.size(); n++) {
            shell("a", "echo a%1$s | gfreg -h a%1$s - /study/g/%2$d".formatted(HOLDERS.get(n), n));
            here.write("put/b" + HOLDERS.get(n) + "/h/" + n, "b" + HOLDERS.get(n) + "\n");
        }
        area.control("on", "b1", "hdfs", "dfs", "-put", here.path("put/b1").toString(), "/study");
        shell("b2", "hdfs dfs -put " + here.path("put/b2/h") + "/* /study/h");
        area.control("on", "c", "s3", "put", here.write("put/c", "c\n").toString(), "s3://bucket-c/study/s/0");
    }

    @Test
    void sitesFetchAUriThemselvesAndAServerThatHangsIsNamed() throws Exception {
        build("--sites", "a,c", "--s3", "c");
        amendSites("    storage: s3://bucket-c/farflow\n", "");
        Trees.copy(area.folder().resolve("sites/c/home/.aws"), area.folder().resolve("sites/a/home/.aws"));
        Trees.copy(area.folder().resolve("sites/c/home/.aws"), area.folder().resolve("sites/home/home/.aws"));
        shell("c", "head -c 10M /dev/urandom >~/big; s3 put ~/big s3://bucket-c/big");
        here.workflow("t: {site: a, inputs: ['s3://bucket-c/big'], outputs: [n], run: 'wc -c <$input >n'}");

        run();

        assertThat(here.read("n")).isEqualTo("10485760\n");
        assertThat(area.counters().get(new WideArea.Direction("c", "home"))).isLessThan(1_000_000);

        amendSites("ssh: 'c'", "ssh: c\n    storage: s3://absent/farflow");
        Workspace.Result checked = start("sites", "check").finish();
        assertThat(checked.exit()).isEqualTo(Main.FAILED);
        assertThat(checked.out()).contains("NoSuchBucket");

        area.control("block", "home", "c");
        here.sites("sites: {near: {}}");
        here.workflow("t: {inputs: ['s3://bucket-c/big'], outputs: [n], run: 'wc -c <$input >n'}");
        Workspace.Result hung = here.start(area.atHome(), Map.of("FARFLOW_STORAGE_TIMEOUT", "2"), here.runArguments())
                .finish();

        assertThat(hung.exit()).isNotZero();
        assertThat(hung.err()).contains("s3://bucket-c/big");
    }

    @Test
    void aResultComesHomeThoughTheHomeSitesScratchIsFull() throws Exception {
        build("--sites", "a");
        Path full = area.mountTmpfs("home", "size=1024k");
        amendSites("sites:\n", "sites:\n  near: {scratch: '" + full + "'}\n");
        here.workflow("t: {site: a, outputs: [big], run: head -c 5000000 /dev/urandom >big}");

        run();

        assertThat(here.path("big")).hasSize(5_000_000);
    }
}
