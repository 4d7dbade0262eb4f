package dev.farflow.internal.listing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.workflow.BadInputException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** Runs the program that understands a workflow file. */
public final class Tool {
    private static final Duration PATIENCE = Duration.ofMinutes(15);
    private static final int LINES_SHOWN = 12;

    /** What {@code env} says of a program that it cannot find. */
    private static final int NOT_FOUND = 127;

    private Tool() {}

    /**
     * Runs it in the file's folder, with no input, and returns what it printed.
     *
     * @throws BadInputException if it is missing or fails
     */
    public static String run(
            ListRequest request, String packageName, Map<String, String> environment, List<String> command) {
        String name = command.get(0);
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of("env", "--"), command.stream()).toList())
                .directory(request.folder().toFile())
                .redirectInput(new File("/dev/null"));
        // The launcher replaced the user's locale for the JVM's sake.
        String locale = System.getProperty("farflow.userLocale");
        if (locale != null) {
            builder.environment().compute("LC_ALL", (unused, ours) -> locale.isEmpty() ? null : locale);
        }
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            CompletableFuture<String> out = drain(process.getInputStream());
            CompletableFuture<String> err = drain(process.getErrorStream());
            if (!Uninterruptibles.awaitUninterruptibly(ended(process), PATIENCE)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
                throw new BadInputException(
                        request.location(),
                        name + " did not list the jobs within the limit of " + PATIENCE.toMinutes() + " minutes");
            } else if (process.exitValue() == NOT_FOUND && err.join().startsWith("env: ")) {
                throw new BadInputException(
                        request.location(),
                        "reading this file needs " + name + ", which is not on the PATH; install the package "
                                + packageName);
            } else if (process.exitValue() != 0) {
                List<String> lines = err.join().strip().lines().toList();
                throw new BadInputException(
                        request.location(),
                        packageName + " could not list its jobs:\n"
                                + String.join(
                                        "\n", lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size())));
            }
            return out.join();
        } catch (IOException e) {
            throw new BadInputException(request.location(), "cannot run " + name + ": " + e.getMessage());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private static CountDownLatch ended(Process process) {
        CountDownLatch ended = new CountDownLatch(1);
        process.onExit().thenRun(ended::countDown);
        return ended;
    }

    private static CompletableFuture<String> drain(InputStream stream) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (stream) {
                        return new String(stream.readAllBytes(), UTF_8);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> new ThreadFactoryBuilder()
                        .setDaemon(true)
                        .build()
                        .newThread(task)
                        .start());
    }
}
