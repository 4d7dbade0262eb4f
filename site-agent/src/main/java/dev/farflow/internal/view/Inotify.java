package dev.farflow.internal.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CaseFormat;
import com.sun.jna.FunctionMapper;
import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Map;

/**
 * One instance of inotify(7). Java's WatchService does not report reads, and cannot tell when all events have been
 * delivered.
 */
public final class Inotify {
    static final int ACCESS = 0x1;
    static final int ATTRIB = 0x4;
    static final int CLOSE_WRITE = 0x8;
    static final int CLOSE_NOWRITE = 0x10;
    public static final int OPEN = 0x20;
    static final int MOVED_FROM = 0x40;
    static final int MOVED_TO = 0x80;
    static final int CREATE = 0x100;
    static final int DELETE = 0x200;
    public static final int OVERFLOW = 0x4000;
    static final int MASK_ADD = 0x20000000;
    static final int IS_DIRECTORY = 0x40000000;

    private static final int NONBLOCK_AND_CLOEXEC = 04000 | 02000000;
    private static final int EMFILE = 24;
    private static final int ENOSPC = 28;

    /** The user has as many instances or watches on this host as the system allows. */
    static final class LimitException extends IOException {
        private static final long serialVersionUID = 1;

        LimitException(String setting) {
            super("this host's " + setting + " is too low to watch the workflow's folder;"
                    + " leave out folders that no job reads with --exclude, or have the limit raised");
        }
    }

    /** Receives an event. The name is empty if the event is about the watched folder itself. */
    public interface Listener {
        void happened(int watch, int mask, String name);
    }

    private static final class Libc {
        static {
            FunctionMapper snakeCase =
                    (library, method) -> CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, method.getName());
            Native.register(
                    Libc.class,
                    NativeLibrary.getInstance(
                            Platform.C_LIBRARY_NAME, Map.of(Library.OPTION_FUNCTION_MAPPER, snakeCase)));
        }

        static native int inotifyInit1(int flags) throws LastErrorException;

        static native int inotifyAddWatch(int descriptor, byte[] path, int mask) throws LastErrorException;

        static native int inotifyRmWatch(int descriptor, int watch);

        static native long read(int descriptor, ByteBuffer buffer, long bytes);

        static native int close(int descriptor);
    }

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(64 * 1024).order(ByteOrder.nativeOrder());
    private final int descriptor;

    public Inotify() throws IOException {
        try {
            descriptor = Libc.inotifyInit1(NONBLOCK_AND_CLOEXEC);
        } catch (LastErrorException e) {
            throw e.getErrorCode() == EMFILE ? new LimitException("fs.inotify.max_user_instances") : failure(e);
        } catch (LinkageError e) {
            throw failure(e);
        }
    }

    /** Returns the number by which events name the folder. */
    public int watch(Path folder, int mask) throws IOException {
        try {
            return Libc.inotifyAddWatch(descriptor, (folder + "\0").getBytes(UTF_8), mask);
        } catch (LastErrorException e) {
            throw e.getErrorCode() == ENOSPC ? new LimitException("fs.inotify.max_user_watches") : failure(e);
        }
    }

    void unwatch(int watch) {
        Libc.inotifyRmWatch(descriptor, watch);
    }

    /** Delivers every event so far. The kernel queues an event before the system call that caused it returns. */
    public void drain(Listener listener) {
        for (long bytes = fill(); bytes > 0; bytes = fill()) {
            for (buffer.limit((int) bytes); buffer.hasRemaining(); ) {
                int watch = buffer.getInt();
                int mask = buffer.getInt();
                buffer.getInt(); // the cookie that pairs the halves of a rename
                byte[] name = new byte[buffer.getInt()];
                buffer.get(name);
                listener.happened(watch, mask, Native.toString(name, UTF_8.name()));
            }
        }
    }

    private long fill() {
        return Libc.read(descriptor, buffer.clear(), buffer.capacity());
    }

    public void close() {
        Libc.close(descriptor);
    }

    private static IOException failure(Throwable cause) {
        return new IOException("cannot watch the workflow's folder with inotify: " + cause.getMessage(), cause);
    }
}
