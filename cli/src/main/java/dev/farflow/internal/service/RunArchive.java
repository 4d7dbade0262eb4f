package dev.farflow.internal.service;

import dev.farflow.internal.document.Document;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.ErrorJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Keeps the state and report of each name's last submission on disk. Resuming uses the run's journal, not this. */
record RunArchive(Path folder) {
    private static final String STATE = ".state.json";
    private static final String REPORT = ".report.json";

    List<RunState> states() throws IOException {
        try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
            return files.filter(file -> file.toString().endsWith(STATE))
                    .map(RunArchive::read)
                    .toList();
        }
    }

    private static RunState read(Path file) {
        Mapping state = Document.read(file).mapping();
        return new RunState(
                state.require("name", "first").text(),
                state.require("folder", "first").text(),
                state.require("submission", "1").wholeNumber(1, Long.MAX_VALUE),
                RunState.Phase.valueOf(state.require("status", "failed").text().toUpperCase(Locale.ROOT)),
                false,
                null);
    }

    byte[] report(String name) throws IOException {
        return Files.readAllBytes(folder.resolve(name + REPORT));
    }

    /** Saves the run as failed, which stands if the service dies before the run ends. */
    void begin(RunState run) throws IOException {
        save(
                run.in(RunState.Phase.FAILED),
                json -> ErrorJson.write(
                        json,
                        "failed",
                        "interrupted",
                        "the service stopped before the run ended; submit it again to resume it"));
    }

    void save(RunState run, Console.JsonFields report) throws IOException {
        replace(run.name() + REPORT, JsonText.reply(report));
        replace(run.name() + STATE, JsonText.reply(run::writeJson));
    }

    private void replace(String name, byte[] content) throws IOException {
        Path temporary = folder.resolve(name + ".new");
        Files.write(
                temporary,
                content,
                StandardOpenOption.CREATE,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.DSYNC);
        Files.move(temporary, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }
}
