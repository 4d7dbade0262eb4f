package dev.farflow.internal.cli;

import dev.farflow.internal.shell.Hosts;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.storage.Storages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/**
 * HDFS on loopback, with the datanodes node1 and node2, until its standard input ends. It has a JVM of its own, in which
 * a file stands in for DNS.
 */
final class HdfsServer {
    /** The size of each block of {@code /text/lines}, which holds lines of five bytes from 1000 up. */
    static final int BLOCK_BYTES = 1001;

    private HdfsServer() {}

    /** The folder becomes a {@code HADOOP_CONF_DIR}. The file {@code /raw/N} lies on the Nth holder, and names it. So does the Nth block of {@code /text/lines}. */
    static Process start(Path folder, List<String> holders) throws IOException {
        Files.createDirectories(folder);
        Path hosts =
                Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost node1 node2 " + Hosts.ownName() + "\n");
        Files.writeString(
                folder.resolve("hdfs-site.xml"),
                "<configuration><property><name>dfs.replication</name><value>1</value></property></configuration>");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djdk.net.hosts.file=" + hosts,
                        "-cp",
                        System.getProperty("java.class.path"),
                        HdfsServer.class.getName())
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.command().addAll(holders);
        builder.environment().put("HADOOP_CONF_DIR", folder.toString());
        return builder.start();
    }

    /** Prints its URI once it is ready. */
    public static void main(String[] holders) throws IOException {
        Configuration configuration = new Configuration();
        configuration.setBoolean("dfs.namenode.redundancy.considerLoad", false);
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(
                        configuration, Path.of("cluster").toAbsolutePath().toFile())
                .numDataNodes(2)
                .storagesPerDatanode(1)
                .hosts(new String[] {"node1", "node2"})
                .build();
        String uri = "hdfs://127.0.0.1:" + cluster.getNameNodePort();
        for (int n = 0; n < holders.length; n++) {
            Address input = Address.parse(uri + "/raw/" + n);
            Storages.of(input).upload(Files.writeString(Path.of("input"), holders[n]), input, holders[n]);
        }
        writeLines(cluster, uri, holders);
        System.out.println(uri);
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    static String lines(int blocks) {
        return IntStream.range(1000, 9999)
                .mapToObj(n -> n + "\n")
                .collect(Collectors.joining())
                .substring(0, blocks * BLOCK_BYTES);
    }

    /** Each block is written as a file, which alone can be given a holder. */
    private static void writeLines(MiniDFSCluster cluster, String uri, String[] holders) throws IOException {
        String text = lines(holders.length);
        var blocks = new org.apache.hadoop.fs.Path[holders.length];
        for (int n = 0; n < holders.length; n++) {
            Address block = Address.parse(uri + "/text/lines" + (n == 0 ? "" : n));
            Path content = Files.writeString(Path.of("input"), text.substring(n * BLOCK_BYTES, (n + 1) * BLOCK_BYTES));
            Storages.of(block).upload(content, block, holders[n]);
            blocks[n] = new org.apache.hadoop.fs.Path(block.path());
        }
        cluster.getFileSystem().concat(blocks[0], Arrays.copyOfRange(blocks, 1, blocks.length));
    }
}
