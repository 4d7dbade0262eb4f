package dev.farflow.internal.sandbox;

import static dev.farflow.internal.shell.ShellQuote.quoteOnOneLine;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.io.ByteStreams;
import com.google.common.io.Resources;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.software.TaskSoftware;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A long-lived Bash that runs one task at a time; the Bash side of the protocol is {@code slot.sh}. */
final class Shell {
    /** The status of a command that succeeded, but left a background process that may still be writing its outputs. */
    static final int LEFT_A_WRITER = -1;

    private static final String SCRIPT = readScript();

    private final Path scriptFile;
    private final Path inputsFile;
    private final String restoration;
    private final String compressors;
    private final Process process;
    private final BufferedReader statuses;
    private @Nullable String orphanList;
    private byte[] knownOrphans = {};
    private volatile boolean closed;
    /** The process that forks the tasks, or 0 until it has said so. */
    private volatile long parent;

    /** The CPU time of all its tasks so far. */
    private long totalCpuMillis;

    Shell(Path folder, long number, BashEnvironment environment, String compressors) throws IOException {
        scriptFile = folder.resolve("task-" + number);
        inputsFile = folder.resolve("inputs-" + number);
        this.compressors = compressors;
        restoration = environment.restoration();
        process = environment.bash(SCRIPT, "farflow").directory(folder.toFile()).start();

        statuses = process.inputReader(UTF_8);
    }

    private static String readScript() {
        try {
            return Resources.toString(Resources.getResource(Shell.class, "slot.sh"), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the command's exit status, or nothing if the shell ended first. The meter is told its CPU time. */
    OptionalInt run(
            Wire.Start start,
            Path sandbox,
            Path log,
            InPlaceInputs inPlace,
            TaskSoftware software,
            UsageSampler.Meter meter)
            throws IOException {
        Path inputs = start.getInputsCount() == 0
                ? Path.of("/dev/null")
                : overwrite(inputsFile, TaskScript.inputsFile(start));
        // A container's output goes to the log through its runtime.
        String prelude = (software.hasContainer()
                        ? ""
                        : "exec >>" + quoteOnOneLine(log.toString()) + " 2>&1 || exit; " + restoration)
                + software.activation(requireNonNull(scriptFile.getParent()))
                + (start.getStagedCount() == 0 || start.getIsolated() ? "" : compressors);
        Path script = overwrite(scriptFile, prelude + TaskScript.of(start, sandbox, inputs, software));
        Optional<String> launcher = software.hasContainer()
                ? Optional.of(software.launcher(script, sandbox, log, inPlace.forContainer()))
                : inPlace.launcher(script, log);
        String request = launcher.isPresent()
                ? overwrite(script.resolveSibling(script.getFileName() + "-launcher"), launcher.get())
                                .getFileName() + " fork\n"
                : script.getFileName() + (TaskScript.needsOwnShell(start) ? " exec\n" : " fork\n");
        String status = ask(request);
        String left = status == null ? null : survivors();
        if (status == null || left == null) {
            return OptionalInt.empty();
        }
        int code = Integer.parseInt(status);
        ProcessTree.endedChildrensCpuMillis(parent).ifPresent(total -> {
            meter.reached(total - totalCpuMillis);
            totalCpuMillis = total;
        });
        if (!left.isEmpty()) {
            Survivors survivors = new Survivors(sandbox, start.getOutputsList());
            code = code == 0 && Splitter.on(' ').splitToStream(left).anyMatch(survivors::mayWrite)
                    ? LEFT_A_WRITER
                    : code;
            // Closing the shell kills the leftover processes.
            close();
            statuses.transferTo(Writer.nullWriter());
        }
        return OptionalInt.of(code);
    }

    /** Sends a request and returns the reply. Null if the shell, and so the task's processes, have ended. */
    private @Nullable String ask(String request) throws IOException {
        synchronized (this) {
            if (!closed) {
                process.getOutputStream().write(request.getBytes(UTF_8));
                process.getOutputStream().flush();
            }
        }
        if (orphanList == null) {
            String greeting = statuses.readLine();
            if (greeting == null) {
                return null;
            }
            parent = Long.parseLong(greeting.substring(0, greeting.indexOf(' ')));
            orphanList = greeting.substring(greeting.indexOf(' ') + 1);
        }
        return statuses.readLine();
    }

    /** The ids of the task's leftover processes. To save time, the shell is asked only if the list of orphans changed. */
    private @Nullable String survivors() throws IOException {
        byte[] orphans;
        try (InputStream list = new FileInputStream(String.valueOf(orphanList))) {
            orphans = ByteStreams.toByteArray(list);
        } catch (IOException e) {
            // The list is unreadable where /proc hides other users' processes.
            return ask("survivors\n");
        }
        if (Arrays.equals(orphans, knownOrphans)) {
            return "";
        }
        knownOrphans = orphans;
        return ask("survivors\n");
    }

    /** Writes over the old content, which is much faster than creating or truncating a file for each task. */
    private static Path overwrite(Path file, String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.write(bytes);
            open.setLength(bytes.length);
        }
        return file;
    }

    /** The id of the process that forks the tasks, or 0 if it is yet to start. */
    long parent() {
        return parent;
    }

    boolean isUsable() {
        return !closed && process.isAlive();
    }

    /** Ends the running task, if any, and the shell. It does not wait; {@link #run} returns when they are gone. */
    synchronized void close() {
        closed = true;
        try {
            process.getErrorStream().close();
            process.getOutputStream().close();
        } catch (IOException e) {
            // The shell has gone already.
        }
    }
}
