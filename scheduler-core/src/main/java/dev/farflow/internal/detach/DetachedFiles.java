package dev.farflow.internal.detach;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The files by which a detached run's processes tell each other how it stands. */
record DetachedFiles(StateFolder state) {
    /** The run's totals so far, and when they were saved. */
    record Checkpoint(RunReport report, Instant saved) {
        /** The time that has passed since is the run's too, since its tasks have gone on. */
        RunReport now() {
            return report.with(
                    report.outcome(),
                    report.elapsedSeconds()
                            + Math.max(0, Duration.between(saved, Instant.now()).toMillis()) / 1e3);
        }
    }

    private Path file(String name) {
        return state.detached().resolve(name);
    }

    /** A random text, by which the latest coordinator knows that no other has followed it. */
    Path coordinatorId() {
        return file("coordinator-id");
    }

    /** The ending, from when it is known until the user's command has been called. */
    Path earlyEnding() {
        return file("early-ending.json");
    }

    Path checkpoint() {
        return file("checkpoint.json");
    }

    /** A JSON string on each line. */
    Path notices() {
        return file("notices");
    }

    /** An {@link Ending}. */
    Path ending() {
        return file("ending.json");
    }

    /** At home, the report of a run that has ended at a site, until its results have been brought. */
    Path reportFromSite() {
        return file("report-from-site.json");
    }

    /** What the keeper and its coordinators print. */
    Path output() {
        return file("output");
    }

    Path keeper() {
        return file("keeper.json");
    }

    /** Where a site's state folder is unpacked at home. */
    Path arrivals() {
        return file("arrivals");
    }

    void begin(DetachedRun run) throws IOException {
        Files.createDirectories(state.detached());

        RecordJson.write(state.detachedRun(), run);
    }

    void save(RunReport soFar) throws IOException {
        RecordJson.write(checkpoint(), new Checkpoint(soFar, Instant.now()));
    }

    /** Records the end, and deletes what may hold secrets. The caller holds the folder's lock. */
    void end(Ending ending) throws IOException {
        RecordJson.write(ending(), ending);
        for (Path file : List.of(state.detachedRun(), reportFromSite(), earlyEnding(), keeper())) {
            Files.deleteIfExists(file);
        }
    }

    /** The last lines of {@link #output}. */
    String lastOutput() throws IOException {
        List<String> lines = Files.exists(output())
                ? new String(Files.readAllBytes(output()), UTF_8).lines().toList()
                : List.of();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - 5), lines.size()));
    }
}
