package dev.farflow.internal.cli;

import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Where a command's document goes. */
final class OutputOption {
    @CommandLine.Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "The file to write (default: standard output).")
    @Nullable
    Path file;

    boolean isJson() {
        return file != null && file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
    }

    /** Refuses a file from which the document is made, by whatever name. */
    void spare(Invocation invocation, Path source) throws IOException {
        if (file != null
                && Files.exists(invocation.resolve(file))
                && Files.exists(source)
                && Files.isSameFile(invocation.resolve(file), source)) {
            throw new BadInputException("-o " + file + " would overwrite what is being read; name another file");
        }
    }

    /** Whether the document is to lie outside the folder. */
    boolean leaves(Invocation invocation, Path folder) throws IOException {
        return file != null
                && !Files.isSameFile(invocation.resolve(file).toAbsolutePath().resolveSibling(""), folder);
    }

    void write(Invocation invocation, String document) throws IOException {
        if (file == null) {
            invocation.console().out().print(document);
            return;
        }
        Path target = invocation.resolve(file);
        if (Files.isDirectory(target)
                || !Files.isDirectory(target.toAbsolutePath().resolveSibling(""))) {
            throw new BadInputException("-o " + file + " must name a file in a folder that exists");
        }
        Files.writeString(target, document);
    }
}
