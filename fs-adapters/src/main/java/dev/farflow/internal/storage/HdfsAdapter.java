package dev.farflow.internal.storage;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** HDFS, set up by the files in {@code HADOOP_CONF_DIR}. Only {@link HdfsVolume} touches Hadoop's classes. */
public final class HdfsAdapter extends RemoteAdapter {
    private final @Nullable String configurationFolder;

    public HdfsAdapter() {
        this(System.getenv("HADOOP_CONF_DIR"));
    }

    HdfsAdapter(@Nullable String configurationFolder) {
        this.configurationFolder = configurationFolder;
    }

    @Override
    public Set<String> schemes() {
        return Set.of("hdfs");
    }

    @Override
    public List<String> libraries() {
        return List.of(
                "org.apache.hadoop.fs.FileSystem",
                "org.apache.hadoop.shaded.org.apache.commons.io.IOUtils",
                "org.slf4j.Logger",
                "org.slf4j.nop.NOPServiceProvider");
    }

    @Override
    Volume connect(String authority) throws IOException {
        return HdfsVolume.connect(authority, configurationFolder);
    }
}
