package dev.farflow.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.shell.Hosts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.server.common.DataNodeLockManager.LockLevel;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("servers")
class HdfsAdapterTest extends WritableAdapterContract {
    private static final List<String> HOSTS = List.of("node1", "node2", "node3");

    @TempDir
    static Path folder;

    private static MiniDFSCluster cluster;
    private static HdfsAdapter adapter;

    private final Address own = Address.parse("hdfs:///" + UUID.randomUUID());

    @BeforeAll
    static void start() throws IOException {
        // The pom makes this file the JVM's only source of names, so Hadoop can look up none outside.
        String machine = Hosts.ownName();
        Files.writeString(
                Path.of(System.getProperty("jdk.net.hosts.file")),
                "127.0.0.1 localhost node1 node2 node3 " + machine + "\n");
        Configuration configuration = new Configuration();
        configuration.setBoolean("dfs.namenode.redundancy.considerLoad", false);
        configuration.setInt("dfs.ls.limit", 2);
        cluster = new MiniDFSCluster.Builder(
                        configuration, folder.resolve("cluster").toFile())
                .numDataNodes(HOSTS.size())
                .storagesPerDatanode(1)
                .hosts(HOSTS.toArray(String[]::new))
                .build();
        cluster.getFileSystem().setPermission(new org.apache.hadoop.fs.Path("/"), new FsPermission((short) 0777));
        configure("core-site.xml", "fs.defaultFS", "hdfs://127.0.0.1:" + cluster.getNameNodePort());
        configure("hdfs-site.xml", "dfs.replication", "1");
        adapter = new HdfsAdapter(folder.toString());
    }

    private static void configure(String file, String name, String value) throws IOException {
        Files.writeString(
                folder.resolve(file),
                "<configuration><property><name>%s</name><value>%s</value></property></configuration>"
                        .formatted(name, value));
    }

    @AfterAll
    static void stop() {
        cluster.shutdown();
    }

    @Override
    FileSystemAdapter adapter() {
        return adapter;
    }

    @Override
    Address at(String name) {
        return own.resolve(name);
    }

    @Override
    List<String> hosts() {
        return HOSTS;
    }

    @Override
    boolean hasLinks() {
        return false;
    }

    @Test
    void theClusterListensOnLoopbackOnly() throws IOException {
        String ours = "pid=" + ProcessHandle.current().pid() + ",";

        assertThat(new ProcessBuilder("ss", "-ltnp")
                        .start()
                        .inputReader()
                        .lines()
                        .filter(line -> line.contains(ours)))
                .isNotEmpty()
                .allMatch(line -> line.contains("127.0.0.1"));
    }

    @Test
    void servesAnOrdinaryUserSilentlyAndWithOnlyItsOwnJars() throws Exception {
        Map<String, String> environment = Map.of("HADOOP_CONF_DIR", folder.toString(), "HADOOP_USER_NAME", "ordinary");

        assertThat(BareClient.roundTrip(at("file"), adapter.libraries(), local, environment))
                .isEqualTo("there and back");
    }

    @Test
    void withNoConfigurationTheAddressMustNameTheNamenode() throws IOException {
        Address named = new Address("hdfs", "127.0.0.1:" + cluster.getNameNodePort(), own.path());
        store("file", "text");

        assertThat(new HdfsAdapter(null).list(named)).containsExactly("file");
        assertThatIOException()
                .isThrownBy(() -> new HdfsAdapter(null).list(own))
                .withMessageContaining("HADOOP_CONF_DIR");
    }

    @Test
    void aSilentNamenodeIsNamed() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            Address file = new Address("hdfs", "127.0.0.1:" + silent.getLocalPort(), "/file");

            Stalls.expectStall(adapter, file, watched -> watched.identify(file));
        }
    }

    @Test
    void aSilentDatanodeIsNamed() throws Exception {
        Address file = store("file", "text");
        // Each datanode takes its pool's lock before it sends a block.
        List<AutoCloseable> locks = new ArrayList<>();
        for (DataNode node : cluster.getDataNodes()) {
            locks.add(node.getDataSetLockManager()
                    .writeLock(LockLevel.BLOCK_POOl, cluster.getNamesystem().getBlockPoolId()));
        }
        try {
            Stalls.expectStall(adapter, file, watched -> watched.identify(file));
        } finally {
            for (AutoCloseable lock : locks) {
                lock.close();
            }
        }
    }

    @Test
    void anEmptyFileLiesOnNoHost() throws IOException {
        assertThat(facts(store("empty", "")).hosts()).isEmpty();
    }

    @Test
    void anErasureCodedFileLiesOnNoHost() throws IOException {
        DistributedFileSystem hdfs = cluster.getFileSystem();
        adapter.makeShared(own);
        hdfs.enableErasureCodingPolicy("XOR-2-1-1024k");
        hdfs.setErasureCodingPolicy(new org.apache.hadoop.fs.Path(own.path()), "XOR-2-1-1024k");

        Address file = store("file", "text");

        assertThat(fetch(file)).hasContent("text");
        assertThat(facts(file).hosts()).isEmpty();
        assertThat(adapter.children(own).get("file").hosts()).isEmpty();
    }

    @Test
    void aCorruptReplicaIsNoLocation() throws IOException {
        Address file = store("file", "text");
        LocatedBlock block = cluster.getFileSystem()
                .getClient()
                .getLocatedBlocks(file.path(), 0)
                .get(0);

        cluster.getNameNodeRpc().reportBadBlocks(new LocatedBlock[] {block});

        assertThat(facts(file).hosts()).isEmpty();
        assertThat(adapter.children(own).get("file").hosts()).isEmpty();
    }

    @Test
    void aFileThatIsDeletedBeforeItIsOpenedIsAbsent() throws IOException {
        try (PieceReader reader = adapter.read(store("file", "text"))) {
            adapter.delete(at("file"));

            assertThatThrownBy(reader::next).isInstanceOf(NoSuchFileException.class);
        }
    }

    @Test
    void theRootIsItsOwnParent() throws IOException {
        Address file = store("file", "text");

        assertThat(fetch(Address.parse("hdfs:///.." + file.path()))).hasContent("text");
    }

    @Test
    void listsADirectoryOfSeveralPages() throws IOException {
        List<String> names = List.of("a", "b", "c", "d", "e");
        for (String name : names) {
            store(name, name);
        }

        assertThat(adapter.children(own))
                .containsOnlyKeys(names)
                .allSatisfy((name, info) -> assertThat(info.hosts()).hasSize(1));
    }

    @Test
    void refusesANameWithAColon() {
        assertThatIOException().isThrownBy(() -> store("12:00", "text")).withMessageContaining("colon");
    }
}
