package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.SiteOnlyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Temporary copies of the sites' files that a tool reads while it lists its jobs. */
final class FetchedFiles {
    private static final long MOST_FILE_BYTES = 16_000_000;
    private static final long MOST_BYTES = 256_000_000;

    private final Map<String, FileTree> sites;
    private final SiteOnlyFiles files;
    private final Path directory;
    private final Location workflowFile;
    private final Map<String, Path> copies = new HashMap<>();
    private long bytes;
    private int attempts;

    FetchedFiles(Map<String, FileTree> sites, SiteOnlyFiles files, Path directory, Location workflowFile) {
        this.sites = sites;
        this.files = files;
        this.directory = directory;
        this.workflowFile = workflowFile;
    }

    /** Where each fetched file's content is, by its path. */
    Map<String, Path> copies() {
        return Collections.unmodifiableMap(copies);
    }

    /** Takes in files whose content is on this machine already. */
    void addAll(Map<String, Path> atHand) {
        copies.putAll(atHand);
    }

    /** Fetches a file from the sites that will give it, whose copies must agree, or throws a {@link BadInputException} that names it. */
    void fetch(String path) throws IOException {
        InputFile file = requireNonNull(files.entries().get(path));
        if (files.ambiguous().contains(path)) {
            throw refusal(path, file, "the copies differ in size; remove the wrong one");
        } else if (file.bytes() > MOST_FILE_BYTES || bytes + file.bytes() > MOST_BYTES) {
            throw refusal(
                    path,
                    file,
                    "at " + Units.formatBytes(file.bytes()) + " it is too large to fetch (the limits are "
                            + Units.formatBytes(MOST_FILE_BYTES) + " each and " + Units.formatBytes(MOST_BYTES)
                            + " in all); read it in a job, or copy it to the workflow's folder");
        }
        String reason = "";
        List<Path> fetched = new ArrayList<>();
        for (String site : new TreeSet<>(file.sites())) {
            Path copy = directory.resolve(String.valueOf(attempts++));
            try {
                requireNonNull(sites.get(site)).copy(path, copy);
                fetched.add(copy);
            } catch (BadInputException e) {
                reason = String.valueOf(e.getMessage());
            }
        }
        if (fetched.isEmpty()) {
            throw refusal(path, file, "it cannot be fetched: " + reason);
        }
        for (Path other : fetched.subList(1, fetched.size())) {
            if (Files.mismatch(fetched.get(0), other) >= 0) {
                throw refusal(path, file, "the copies differ; remove the wrong one");
            }
        }
        copies.put(path, fetched.get(0));
        bytes += file.bytes();
    }

    private BadInputException refusal(String path, InputFile file, String reason) {
        return new BadInputException(
                workflowFile,
                "listing the jobs reads " + path + ", which lies under the data of site "
                        + String.join(" and site ", new TreeSet<>(file.sites())) + ", and " + reason);
    }
}
