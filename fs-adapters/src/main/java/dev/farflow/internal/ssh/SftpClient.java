package dev.farflow.internal.ssh;

import com.google.common.base.Throwables;
import com.jcraft.jsch.ChannelSftp;
import com.jcraft.jsch.SftpException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends SFTP requests to one server, which it reaches just as the built-in {@link Login} would. It logs in on first use,
 * and again after the connection drops; a request that is under way at the drop fails. Safe for many threads.
 */
public final class SftpClient {
    /** Longer than for scripts: a stalled local disk keeps JSch from reading, which looks like a silent server. */
    private static final Duration SILENCE_LIMIT = Duration.ofSeconds(60);

    /** Work on a channel that no other thread uses meanwhile. */
    public interface Request<T> {
        T send(ChannelSftp channel) throws SftpException, IOException;
    }

    private final String server;
    private final BuiltInLogin login;
    private final SftpChannels channels = new SftpChannels(this::openChannel);
    private @Nullable VfsConnection connection;

    /**
     * Does not connect yet.
     *
     * @param destination a host as ssh knows it, or {@code user@host:port}
     * @param environment the user's; its {@code HOME} has the ssh config
     */
    public SftpClient(String destination, Map<String, String> environment) {
        server = "sftp://" + destination;
        login = new BuiltInLogin(destination, SshConfig.ofUser(environment));
    }

    /** A drop may show only now. No request has been sent, so a new login loses nothing. */
    private Optional<ChannelSftp> openChannel() throws IOException {
        VfsConnection current = connection();
        try {
            return current.openChannel();
        } catch (IOException e) {
            if (current.isConnected()) {
                throw e;
            }
            return connection().openChannel();
        }
    }

    private synchronized VfsConnection connection() throws IOException {
        if (connection == null || !connection.isConnected()) {
            SshConnection ssh = login.reserve(Sharing.EXCLUSIVE);
            ssh.setSilenceLimit(SILENCE_LIMIT);
            connection = new VfsConnection(ssh);
        }
        return connection;
    }

    /** Waits for a free channel and runs the request on it. The path names the file in error messages. */
    public <T> T call(String path, Request<T> request) throws IOException {
        ChannelSftp channel = borrow();
        T answer = send(channel, path, request);
        channels.giveBack(channel);
        return answer;
    }

    /** Like {@link #call}, for a request that opens a file. The stream keeps its channel until it is closed. */
    public InputStream open(String path, Request<InputStream> request) throws IOException {
        ChannelSftp channel = borrow();
        return new FilterInputStream(send(channel, path, request)) {
            private boolean ended;
            private boolean closed;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                try {
                    int count = ended ? -1 : in.read(buffer, offset, length);
                    ended = count < 0;
                    return count;
                } catch (IOException e) {
                    throw new IOException(server + path + ": the transfer broke off: " + e.getMessage(), e);
                }
            }

            @Override
            public void close() {
                if (closed) {
                    return;
                }
                closed = true;
                // JSch closes the file when it reaches the end. Before that, replies are still on their way.
                if (ended) {
                    channels.giveBack(channel);
                } else {
                    channels.discard(channel);
                }
            }
        };
    }

    private ChannelSftp borrow() throws IOException {
        return channels.borrow()
                .orElseThrow(() -> new IOException(server + " accepts the login but opens no SFTP session"));
    }

    /** Gives up the channel if the request fails. */
    private <T> T send(ChannelSftp channel, String path, Request<T> request) throws IOException {
        try {
            return request.send(channel);
        } catch (SftpException e) {
            // After any other failure, replies may still be on their way, and would confuse the next request.
            if (e.getCause() == null && e.id == ChannelSftp.SSH_FX_NO_SUCH_FILE) {
                channels.giveBack(channel);
            } else {
                channels.discard(channel);
            }
            throw translate(server + path, e);
        } catch (IOException | RuntimeException e) {
            channels.discard(channel);
            throw e;
        }
    }

    private static IOException translate(String file, SftpException failure) {
        return switch (failure.id) {
            case ChannelSftp.SSH_FX_NO_SUCH_FILE -> new NoSuchFileException(file);
            case ChannelSftp.SSH_FX_PERMISSION_DENIED -> new AccessDeniedException(file);
            default ->
                new FileSystemException(
                        file, null, Throwables.getRootCause(failure).getMessage());
        };
    }
}
