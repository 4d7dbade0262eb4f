package dev.farflow.internal.storage;

import com.google.common.io.ByteStreams;
import dev.farflow.internal.content.TreeEntry;
import dev.farflow.internal.content.TreeEntry.Kind;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.HdfsBlockLocation;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.DatanodeReportType;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** One HDFS name space. */
final class HdfsVolume implements Volume {
    private final DistributedFileSystem hdfs;

    /** Each datanode's {@code address:port} by its name; empty where only a superuser may ask for them. */
    private final Map<String, String> datanodes = new HashMap<>();

    private HdfsVolume(DistributedFileSystem hdfs) throws IOException {
        this.hdfs = hdfs;
        try {
            for (DatanodeInfo node : hdfs.getDataNodeStats(DatanodeReportType.LIVE)) {
                datanodes.put(node.getHostName(), node.getXferAddr());
            }
        } catch (AccessControlException | RemoteException e) {
            // Without the list, the namenode resolves the host names that we pass.
        }
    }

    static Volume connect(String authority, @Nullable String configurationFolder) throws IOException {
        Configuration configuration = new Configuration();
        configuration.addResource(quickClose());
        if (configurationFolder != null) {
            for (String name : List.of("core-site.xml", "hdfs-site.xml")) {
                configuration.addResource(new org.apache.hadoop.fs.Path(new File(configurationFolder, name).toURI()));
            }
        }
        DistributedFileSystem hdfs = new DistributedFileSystem();
        try {
            URI uri = authority.isEmpty() ? FileSystem.getDefaultUri(configuration) : URI.create("hdfs://" + authority);
            if (!"hdfs".equals(uri.getScheme())) {
                throw new IOException("hdfs:/// names no namenode; write hdfs://HOST:PORT/PATH, or set HADOOP_CONF_DIR"
                        + " to a folder whose core-site.xml gives fs.defaultFS");
            }
            UserGroupInformation.setConfiguration(configuration);
            hdfs.initialize(uri, configuration);
        } catch (RuntimeException e) {
            // That is how Hadoop reports an unknown host and a malformed configuration.
            throw new IOException("cannot use hdfs://" + authority + ": " + e.getMessage(), e);
        }
        return new HdfsVolume(hdfs);
    }

    /** By default, closing a file mostly sleeps 400 ms. These settings retry sooner, with no shorter a deadline. */
    private static Configuration quickClose() {
        Configuration settings = new Configuration(false);
        settings.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 15);
        settings.setInt("dfs.client.block.write.locateFollowingBlock.retries", 10);
        return settings;
    }

    private static org.apache.hadoop.fs.Path literal(String path) throws IOException {
        if (path.contains(":")) {
            throw new FileSystemException(path, null, "HDFS allows no colon in a name; rename it");
        }
        // Hadoop resolves .. too, but throws an unchecked exception for one that leads above the root.
        return new org.apache.hadoop.fs.Path(null, null, com.google.common.io.Files.simplifyPath(path));
    }

    @Override
    public Map<String, Inode> stat(List<String> paths) throws IOException {
        Map<String, Inode> found = new HashMap<>();
        for (String path : paths) {
            Progress.step();
            try {
                if (path.contains(":")) {
                    statRanges(path).ifPresent(inode -> found.put(path, inode));
                } else {
                    found.put(path, inode(path, hdfs.getFileStatus(literal(path))));
                }
            } catch (FileNotFoundException e) {
                // A missing path is left out of the result.
            } catch (AccessControlException | ParentNotDirectoryException e) {
                expectFileInTheWay(e);
            }
        }
        return found;
    }

    /** HDFS allows no colon in a name, so only a {@link BlockRange} or their directory can be at such a path. */
    private Optional<Inode> statRanges(String path) throws IOException {
        Optional<BlockRange> range = BlockRange.parse(path);
        String file =
                BlockRange.Directory.parse(path).map(BlockRange.Directory::file).orElse(BlockRange.fileOf(path));
        if (file.contains(":")) {
            return Optional.empty();
        }
        Inode whole = inode(file, hdfs.getFileStatus(literal(file)));
        if (whole.kind() != Kind.FILE) {
            return Optional.empty();
        }
        return range.isPresent()
                ? inode(path, range.get(), whole)
                : Optional.of(new Inode(path, Kind.DIRECTORY, 0500, 0, whole.modifiedNanos(), "", whole.identity()));
    }

    /** Empty if the file is too short for the range. */
    private static Optional<Inode> inode(String path, BlockRange range, Inode whole) {
        long end = range.end().orElse(whole.bytes());
        return range.start() < end && end <= whole.bytes()
                ? Optional.of(new Inode(
                        path,
                        Kind.FILE,
                        whole.mode(),
                        end - range.start(),
                        whole.modifiedNanos(),
                        "",
                        whole.identity()))
                : Optional.empty();
    }

    private List<Inode> ranges(String path, BlockRange.Directory directory) throws IOException {
        String file = directory.file();
        Inode whole = inode(file, hdfs.getFileStatus(literal(file)));
        List<Inode> ranges = new ArrayList<>();
        for (BlockLocation block : hdfs.getFileBlockLocations(literal(file), 0, whole.bytes())) {
            long blockEnd = Math.min(whole.bytes(), block.getOffset() + block.getLength());
            for (long start = block.getOffset(); start < blockEnd; start += directory.maxBytes()) {
                long end = Math.min(blockEnd, start + directory.maxBytes());
                BlockRange range =
                        new BlockRange(file, start, end < whole.bytes() ? OptionalLong.of(end) : OptionalLong.empty());
                inode(Inode.child(path, range.name()), range, whole).ifPresent(ranges::add);
            }
        }
        return ranges;
    }

    /** HDFS reports a path that leads through a plain file as an access error. */
    private static void expectFileInTheWay(IOException failure) throws IOException {
        if (!String.valueOf(failure.getMessage()).contains("is not a directory")) {
            throw failure;
        }
    }

    private static Inode inode(String path, FileStatus status) {
        return new Inode(
                path,
                status.isDirectory() ? Kind.DIRECTORY : Kind.FILE,
                status.getPermission().toShort() & 0777,
                status.getLen(),
                TimeUnit.MILLISECONDS.toNanos(status.getModificationTime()),
                "",
                status instanceof HdfsFileStatus file ? Long.toString(file.getFileId()) : "");
    }

    @Override
    public List<Inode> children(String directory) throws IOException {
        Optional<BlockRange.Directory> ofRanges = BlockRange.Directory.parse(directory);
        if (ofRanges.isPresent()) {
            return ranges(directory, ofRanges.get());
        }
        List<Inode> children = new ArrayList<>();
        // The namenode gives 1,000 entries at a time, so each page counts as progress.
        for (RemoteIterator<FileStatus> pages = hdfs.listStatusIterator(literal(directory)); pages.hasNext(); ) {
            FileStatus status = pages.next();
            children.add(inode(Inode.child(directory, status.getPath().getName()), status));
            Progress.step();
        }
        return children;
    }

    @Override
    public Map<String, Map<String, Long>> replicas(List<Inode> files) throws IOException {
        Map<String, Map<String, Long>> replicas = new HashMap<>();
        for (Inode file : files) {
            Progress.step();
            try {
                long start =
                        BlockRange.parse(file.path()).map(BlockRange::start).orElse(0L);
                var whole = literal(BlockRange.fileOf(file.path()));
                replicas.put(file.path(), held(hdfs.getFileBlockLocations(whole, start, file.bytes())));
            } catch (AccessControlException | FileNotFoundException e) {
                // Only those who may read a file learn where it lies, and it may just have been deleted.
            }
        }
        return replicas;
    }

    @Override
    public Map<String, Map<String, Long>> replicasIn(String directory, List<Inode> files) throws IOException {
        if (BlockRange.Directory.parse(directory).isPresent()) {
            return replicas(files);
        }
        Map<String, Map<String, Long>> replicas = new HashMap<>();
        for (RemoteIterator<LocatedFileStatus> pages = hdfs.listLocatedStatus(literal(directory)); pages.hasNext(); ) {
            LocatedFileStatus status = pages.next();
            if (status.isFile() && !status.isErasureCoded()) {
                replicas.put(Inode.child(directory, status.getPath().getName()), held(status.getBlockLocations()));
            }
            Progress.step();
        }
        return replicas;
    }

    /** HDFS also names hosts whose copy is corrupt, or is just one stripe of an erasure-coded block. Neither can read locally. */
    private static Map<String, Long> held(BlockLocation[] blocks) throws IOException {
        Map<String, Long> held = new HashMap<>();
        for (BlockLocation block : blocks) {
            boolean striped = block instanceof HdfsBlockLocation located
                    && located.getLocatedBlock().isStriped();
            if (!striped && !block.isCorrupt()) {
                for (String host : block.getHosts()) {
                    held.merge(host, block.getLength(), Long::sum);
                }
            }
        }
        return held;
    }

    @Override
    public @Nullable String locate(String host) {
        if (datanodes.isEmpty()) {
            return host + ":" + datanodePort();
        }
        return HostNames.match(host, datanodes.keySet()).map(datanodes::get).orElse(null);
    }

    private String datanodePort() {
        String address = hdfs.getConf().getTrimmed("dfs.datanode.address", ":9866");
        return address.substring(address.lastIndexOf(':') + 1);
    }

    @Override
    public StreamedTree.Opener open(List<Inode> files) {
        return file -> {
            try {
                Optional<BlockRange> range = BlockRange.parse(file);
                return new StreamedTree.Content(range.isPresent() ? open(range.get()) : hdfs.open(literal(file)));
            } catch (FileNotFoundException e) {
                throw absent(file, e);
            }
        };
    }

    private InputStream open(BlockRange range) throws IOException {
        FSDataInputStream in = hdfs.open(literal(range.file()));
        try {
            in.seek(range.start());
        } catch (IOException e) {
            in.close();
            throw e;
        }
        return ByteStreams.limit(in, range.end().orElse(Long.MAX_VALUE) - range.start());
    }

    @Override
    public void write(Path from, String file, @Nullable String location) throws IOException {
        var builder = hdfs.createFile(literal(file))
                .permission(new FsPermission((short) 0600))
                .progress(Progress.current()::touch);
        if (location != null) {
            int colon = location.lastIndexOf(':');
            builder.favoredNodes(new InetSocketAddress[] {
                InetSocketAddress.createUnresolved(
                        location.substring(0, colon), Integer.parseInt(location.substring(colon + 1)))
            });
        }
        try (InputStream in = Progress.reporting(Files.newInputStream(from));
                OutputStream out = builder.build()) {
            in.transferTo(out);
        } catch (FileNotFoundException e) {
            throw absent(file, e);
        }
    }

    @Override
    public void makeDirectory(String path, int mode) throws IOException {
        try {
            hdfs.mkdir(literal(path), new FsPermission((short) 0700));
        } catch (FileNotFoundException e) {
            throw absent(path, e);
        }
        if (mode != 0700) {
            // The mode that mkdir takes is cut down by Hadoop's own umask.
            hdfs.setPermission(literal(path), new FsPermission((short) mode));
        }
    }

    private static IOException absent(String path, FileNotFoundException cause) {
        return new NoSuchFileException(path, null, cause.getMessage());
    }

    @Override
    public void makeLink(String path, String target) throws IOException {
        throw new IOException(
                "HDFS has no symbolic links, and '%s' is one; put a copy in its place, or pack the directory with tar"
                        .formatted(path.substring(path.lastIndexOf('/') + 1)));
    }

    @Override
    public void setAttributes(Map<String, TreeEntry> entries, Map<String, Inode> present) throws IOException {
        for (Map.Entry<String, TreeEntry> entry : entries.entrySet()) {
            Progress.step();
            var path = literal(entry.getKey());
            hdfs.setTimes(path, TimeUnit.NANOSECONDS.toMillis(entry.getValue().modifiedNanos()), -1);
            hdfs.setPermission(path, new FsPermission((short) entry.getValue().mode()));
        }
    }

    @Override
    public void rename(String from, String to) throws IOException {
        hdfs.rename(literal(from), literal(to), Options.Rename.OVERWRITE);
    }

    @Override
    public void renameToNew(String from, String to, Kind kind) throws IOException {
        try {
            hdfs.rename(literal(from), literal(to), Options.Rename.NONE);
        } catch (IOException e) {
            // The type of the error depends on what is in the way.
            throw kindAt(to) == null ? e : new FileAlreadyExistsException(to);
        }
    }

    @Override
    public void erase(List<String> paths) throws IOException {
        for (String path : paths) {
            Progress.step();
            try {
                if (!path.contains(":")) {
                    hdfs.delete(literal(path), true);
                }
            } catch (AccessControlException | ParentNotDirectoryException | RemoteException e) {
                expectFileInTheWay(e);
            }
        }
    }
}
