package dev.farflow.internal.service;

import dev.farflow.internal.coordinator.Intake;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.coordinator.WorkflowLoader;
import dev.farflow.internal.document.Document;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.UriFiles;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.trace.TraceReader;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A request to start a run, checked as far as is possible without reading the disk.
 *
 * @param folder relative to the root
 * @param idleTimeout null unless the run is open
 */
record RunRequest(
        String name,
        String folder,
        Mapping workflow,
        ReadOptions options,
        Platform platform,
        PlanOptions planning,
        boolean keepGoing,
        @Nullable Duration idleTimeout) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,99}");
    private static final List<String> PLAIN_FILE_KEYS = List.of("sites", "network", "home", "inputs", "results");
    private static final List<String> PLAIN_SITE_KEYS = List.of("slots", "nodes", "memory", "resources", "speed");
    private static final int MAX_NODES = 64;
    private static final Duration DEFAULT_IDLE_TIMEOUT = Duration.ofHours(1);

    static RunRequest of(String name, RequestBody posted, Platform ownPlatform) {
        if (!NAME.matcher(name).matches()) {
            throw new BadInputException(
                    Spelling.quote(name)
                            + " cannot name a run; use up to 100 ASCII letters, digits, and _ . or -, and start with a letter or digit");
        }
        posted.allowAlso("folder", "keepGoing", "open", "idleTimeout");
        boolean open = posted.body().find("open").map(Value::flag).orElse(false);
        Mapping workflow = open && posted.body().find("workflow").isEmpty()
                ? Document.of(Map.of(), "request.json").mapping()
                : posted.workflow();
        if (TraceReader.recognises(workflow)) {
            throw workflow.error("this is a trace, whose commands cannot be run; /v1/plans plans it");
        }
        return new RunRequest(
                name,
                posted.body().find("folder").map(Value::text).orElse(name),
                workflow,
                posted.readOptions(),
                plainLocalSites(posted).orElse(ownPlatform),
                posted.planOptions(),
                posted.body().find("keepGoing").map(Value::flag).orElse(open),
                idleTimeout(posted, open));
    }

    private static @Nullable Duration idleTimeout(RequestBody posted, boolean open) {
        Value given = posted.body().find("idleTimeout").orElse(null);
        if (given == null) {
            return open ? DEFAULT_IDLE_TIMEOUT : null;
        } else if (!open) {
            throw given.error("idleTimeout is only for a run with \"open\": true");
        }
        long millis = Math.round(1e3 * given.as(Units::parseSeconds));
        if (millis <= 0) {
            throw given.mismatch("longer than zero, such as 10m");
        }
        return Duration.ofMillis(millis);
    }

    /** Refuses hosts and folders in posted sites, because only the service's operator may choose those. */
    private static Optional<Platform> plainLocalSites(RequestBody posted) {
        posted.body()
                .find("sites")
                .map(Value::mapping)
                .ifPresent(file -> file.find("sites").ifPresent(sites -> {
                    allowOnly(file, PLAIN_FILE_KEYS);
                    sites.mapping().entries().forEach(site -> allowOnly(site.mappingOrEmpty(), PLAIN_SITE_KEYS));
                }));
        Optional<Platform> platform = posted.platform();
        if (platform.isPresent() && platform.get().resultsUri() != null) {
            throw new BadInputException(
                    "a run's results must be home or stay; a URI belongs in the service's --sites file");
        } else if (platform.isPresent() && platform.get().nodes().size() > MAX_NODES) {
            throw new BadInputException("the sites posted with a run may have at most " + MAX_NODES + " nodes in all");
        }
        return platform;
    }

    private static void allowOnly(Mapping settings, List<String> keys) {
        for (Value entry : settings.entries()) {
            if (!keys.contains(entry.key())) {
                throw entry.error("a run may bring only plain local sites, where " + settings.key() + " takes "
                        + String.join(", ", keys) + ", not " + Spelling.quote(entry.key())
                        + "; all else belongs in the service's --sites file");
            }
        }
    }

    /** Reads the workflow as if it were a file in the folder, and asks the sites for their files. */
    Submission load(Root root, Path realFolder, Consumer<String> warnings) throws IOException, InterruptedException {
        WorkflowLoader loader = loader(root, realFolder, workflow, options.withWarnings(warnings));
        Submission submission = idleTimeout == null
                ? loader.submission(platform, planning, root::checkFiles)
                : Intake.open(loader, platform, planning, root::checkFiles);
        return submission.keepingGoing(keepGoing);
    }

    /** For the request's own workflow, or for one that is added to its run. */
    WorkflowLoader loader(Root root, Path realFolder, Mapping tree, ReadOptions reading) {
        Path file = realFolder.resolve(name + ".workflow");
        return new WorkflowLoader(
                realFolder,
                StateFolder.in(realFolder),
                reading.withOpenCheck(path -> root.checkFile(realFolder, path)),
                found -> WorkflowFile.read(tree, file, found.withUris(UriFiles.NONE)));
    }
}
