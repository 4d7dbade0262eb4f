package dev.farflow.internal.format;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.farflow.internal.cwl.document.CwlDocument;
import dev.farflow.internal.cwl.document.UnsupportedFeatureException;
import dev.farflow.internal.cwl.graph.CwlWorkflow;
import dev.farflow.internal.document.Document;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Uris;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** The Common Workflow Language. Its one target, if it has any, is the path of the job file. */
public final class CwlFormat implements Format {
    public static final String NAME = "cwl";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean recognises(Path file) {
        return CwlDocument.recognises(file);
    }

    @Override
    public Workflow read(Path file, ReadOptions options) {
        if (options.targets().size() > 1
                || !options.params().isEmpty()
                || !options.excluded().isEmpty()
                || !options.included().isEmpty()) {
            throw new BadInputException(
                    new Location(file.toString(), 0),
                    "a CWL process takes all its inputs from one job file; give no targets, --param, --include or --exclude");
        }

        try {
            CwlDocument document = options.memo().get(NAME, CwlDocument.class, () -> parse(file, options));
            return expand(document, options).workflow();
        } catch (UnsupportedFeatureException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }

    /** A detached run's coordinator parses the documents anew, in another working directory. They must be the same as at first. */
    private static CwlDocument parse(Path file, ReadOptions options) {
        Memo memo = options.memo();
        Path job = null;
        if (!options.targets().isEmpty()) {
            Path typed = Path.of(options.targets().get(0));
            Path first = Path.of(memo.getLasting("cwl job", String.class, typed.toAbsolutePath()::toString));
            job = first.equals(typed.toAbsolutePath()) ? typed : first;
        }
        CwlDocument document = CwlDocument.read(file, job, true, options.warnings());
        for (Path part : document.files()) {
            String digest = digestOf(part);
            if (!memo.getLasting("cwl digest " + part.toAbsolutePath().normalize(), String.class, () -> digest)
                    .equals(digest)) {
                throw new BadInputException(
                        new Location(part.toString(), 0),
                        "the file was changed during the run, before all tasks were known; run again to go on with the new version");
            }
        }
        return document;
    }

    private static String digestOf(Path file) {
        try {
            return MoreFiles.asByteSource(file).hash(Hashing.sha256()).toString();
        } catch (IOException e) {
            throw Document.unreadable(file, e);
        }
    }

    /** Looks for the inputs of a document that has been read, and makes its tasks. */
    public static CwlWorkflow expand(CwlDocument document, ReadOptions options) {
        Path folder = document.folder().path();
        ExistingFiles existing =
                new ExistingFiles(folder, options, new UriInputs(options.uris()), new Exclusions(folder, List.of()));
        return CwlWorkflow.of(
                document,
                new CwlWorkflow.Surroundings(
                        paths -> find(paths, existing, options.uris()),
                        options.arrivals(),
                        options.largestNode(),
                        options.confinesFiles(),
                        options.maxTasks(),
                        options.memo()
                                .getLasting(
                                        "cwl run",
                                        String.class,
                                        () -> UUID.randomUUID().toString()),
                        options.warnings()));
    }

    private static Map<String, InputFile> find(Collection<String> paths, ExistingFiles existing, UriFiles uris) {
        Map<String, InputFile> found = new HashMap<>();
        paths.stream()
                .filter(path -> !Uris.isUri(path))
                .forEach(path -> existing.find(path).ifPresent(file -> found.put(path, file)));
        paths.stream()
                .filter(Uris::isUri)
                .distinct()
                .collect(Collectors.groupingBy(Uris::server))
                .values()
                .forEach(ofOneServer -> found.putAll(uris.find(ofOneServer)));
        return found;
    }
}
