package dev.farflow.internal.ssh;

import com.google.common.base.Throwables;
import com.jcraft.jsch.ChannelSftp;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.Session;
import java.io.IOException;
import java.util.Optional;
import org.apache.commons.vfs2.FileSystemOptions;
import org.apache.commons.vfs2.FileType;
import org.apache.commons.vfs2.provider.GenericFileName;
import org.apache.commons.vfs2.provider.sftp.SftpFileSystem;
import org.apache.commons.vfs2.provider.sftp.SftpFileSystemConfigBuilder;

/**
 * Commons VFS's SFTP file system, on a connection that is already logged in. Callers get its channels and not its file
 * objects, which cannot tell a link from its target and take a {@code *} in a name for a pattern.
 */
final class VfsConnection extends SftpFileSystem {
    /** JSch's default of 16 cannot fill a link with a long round trip. */
    private static final int REQUESTS_IN_FLIGHT = 64;

    private final SshConnection connection;

    VfsConnection(SshConnection connection) {
        super(rootOf(connection.session()), connection.session(), options());
        this.connection = connection;
    }

    private static GenericFileName rootOf(Session session) {
        return new GenericFileName(
                "sftp", session.getHost(), session.getPort(), 22, session.getUserName(), null, "/", FileType.FOLDER) {};
    }

    private static FileSystemOptions options() {
        FileSystemOptions options = new FileSystemOptions();
        // VFS would otherwise run `id` on the server, which may allow only SFTP.
        SftpFileSystemConfigBuilder.getInstance().setDisableDetectExecChannel(options, true);
        return options;
    }

    boolean isConnected() {
        return connection.isOpen();
    }

    /** Empty if the server refuses another channel. */
    Optional<ChannelSftp> openChannel() throws IOException {
        try {
            ChannelSftp channel = getChannel();
            channel.setBulkRequests(REQUESTS_IN_FLIGHT);
            return Optional.of(channel);
        } catch (IOException | JSchException e) {
            String reason = Throwables.getRootCause(e).getMessage();
            // JSch has no exception type for a refused channel.
            if ("channel is not opened.".equals(reason)) {
                return Optional.empty();
            }
            throw new IOException("cannot start SFTP on " + host() + ": " + reason, e);
        } catch (IllegalStateException | NullPointerException e) {
            // While a connection is closing, JSch gives VFS a null channel.
            connection.close();
            throw new IOException("the connection to " + host() + " was lost", e);
        }
    }

    private String host() {
        return connection.session().getHost();
    }

    /**
     * VFS calls this when it finds the connection dropped, and would then log in by itself, ignoring the ssh config's
     * proxies and host keys. Throwing prevents that; {@link SftpClient} logs in again instead.
     */
    @Override
    protected void doCloseCommunicationLink() {
        throw new IllegalStateException("the connection is closed");
    }
}
