package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.storage.Address;
import dev.farflow.internal.storage.FileSystemAdapter;
import dev.farflow.internal.storage.Storages;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("servers")
class HdfsRunTest extends WorkspaceTest {
    private static final List<String> HOLDERS = List.of("node2", "node1", "node1", "node2");

    @Test
    void tasksGoToTheirInputsAndOutputsBlocksLieWithTheirTasks() throws Exception {
        Process server = HdfsServer.start(here.path("hadoop"), HOLDERS);
        try {
            String uri = server.inputReader().readLine();
            assertThat(uri).startsWith("hdfs://");
            here.sites("""
                    sites: {a: {nodes: [node1, node2], slots: 2, storage: "%1$s/depot"}}
                    results: %1$s/results
                    """.formatted(uri));
            here.workflow("""
                    tag:
                      foreach: %1$s/raw/$n
                      inputs: ["%1$s/raw/$n"]
                      outputs: [tagged/$n]
                      run: echo "$n ran on $(pwd | grep -o '/a/node.' | cut -c4-) with an input on $(cat "$input")" >"$output"
                    """.formatted(uri));

            here.start(Map.of("HADOOP_CONF_DIR", here.path("hadoop").toString()), here.runArguments())
                    .finish()
                    .succeeded();

            Map<String, List<String>> expected = new HashMap<>();
            for (int n = 0; n < HOLDERS.size(); n++) {
                expected.put(
                        "%1$d ran on %2$s with an input on %2$s".formatted(n, HOLDERS.get(n)), List.of(HOLDERS.get(n)));
            }
            assertThat(blockHostsByContent(Address.parse(uri + "/depot"))).isEqualTo(expected);
            assertThat(blockHostsByContent(Address.parse(uri + "/results"))).containsOnlyKeys(expected.keySet());

            checkPiecesFollowBlocks(uri);
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    /** The file is read both by its URI and under the site's data. A record has 20 bytes, and a block 1,001. */
    private void checkPiecesFollowBlocks(String uri) throws Exception {
        here.sites("sites: {a: {nodes: [node1, node2], slots: 8, data: '%s/text'}}".formatted(uri));
        here.workflow("""
                blocks:
                  inputs: ["%s/text/lines"]
                  outputs: [blocks]
                  split: {size: 1MB, lines: 4}
                  run: echo $(head -1 "$input") $(pwd | grep -o '/a/node.' | cut -c4-) >blocks
                halves:
                  inputs: [lines]
                  outputs: [copy, firsts]
                  split: {size: 600, lines: 4}
                  run: cp lines copy; head -1 lines >firsts
                """.formatted(uri));

        here.start(Map.of("HADOOP_CONF_DIR", here.path("hadoop").toString()), here.runArguments())
                .finish()
                .succeeded();

        assertThat(here.read("blocks").lines()).containsExactly("1000 node2", "1204 node1", "1404 node1", "1604 node2");
        assertThat(here.read("firsts").lines())
                .containsExactly("1000", "1120", "1204", "1324", "1404", "1524", "1604", "1724");
        assertThat(here.read("copy")).isEqualTo(HdfsServer.lines(HOLDERS.size()));
    }

    private Map<String, List<String>> blockHostsByContent(Address directory) throws IOException {
        FileSystemAdapter hdfs = Storages.of(directory);
        Map<String, List<String>> hosts = new HashMap<>();
        for (String name : hdfs.list(directory)) {
            Address child = directory.resolve(name);
            if (name.endsWith("/")) {
                hosts.putAll(blockHostsByContent(child));
            } else {
                hdfs.download(child, here.path("copies/" + name));
                hosts.put(
                        here.read("copies/" + name).strip(),
                        hdfs.describe(List.of(child)).get(child).hosts());
            }
        }
        return hosts;
    }
}
