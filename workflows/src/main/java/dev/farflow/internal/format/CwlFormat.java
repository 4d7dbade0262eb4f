package dev.farflow.internal.format;

import dev.farflow.internal.cwl.document.CwlDocument;
import dev.farflow.internal.cwl.document.UnsupportedFeatureException;
import dev.farflow.internal.cwl.graph.CwlWorkflow;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Uris;
import dev.farflow.internal.workflow.Workflow;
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
        Path job =
                options.targets().isEmpty() ? null : Path.of(options.targets().get(0));
        try {
            CwlDocument document = options.memo()
                    .get(NAME, CwlDocument.class, () -> CwlDocument.read(file, job, true, options.warnings()));
            return expand(document, options).workflow();
        } catch (UnsupportedFeatureException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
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
