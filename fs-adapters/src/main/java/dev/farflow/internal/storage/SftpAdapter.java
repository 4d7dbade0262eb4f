package dev.farflow.internal.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** SFTP, with the user's ssh configuration, known hosts, keys and agent. Paths start at the server's root. */
public final class SftpAdapter extends RemoteAdapter {
    private final Path sshFolder;

    public SftpAdapter() {
        this(Path.of(System.getProperty("user.home"), ".ssh"));
    }

    SftpAdapter(Path sshFolder) {
        this.sshFolder = sshFolder;
    }

    @Override
    public Set<String> schemes() {
        return Set.of("sftp");
    }

    @Override
    public List<String> libraries() {
        return List.of(
                "com.jcraft.jsch.JSch",
                "org.apache.commons.vfs2.FileSystemOptions",
                "org.apache.commons.lang3.ArrayUtils",
                "org.apache.commons.logging.Log",
                "org.slf4j.Logger",
                "org.slf4j.nop.NOPServiceProvider");
    }

    @Override
    Volume connect(String authority) throws IOException {
        return SftpVolume.connect(authority, sshFolder);
    }
}
