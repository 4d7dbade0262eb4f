package dev.farflow.internal.format;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Uris;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Finds the inputs that no task makes, and explains why one cannot be read. */
final class SourceFiles {
    static final String MISSING = "that does not exist and no task makes it";

    private static final InputFile ONLY_ELSEWHERE = new InputFile(0, false, Set.of());

    private final String folder;
    private final boolean remoteSites;
    private final ExistingFiles existing;
    private final DeclaredOutputs outputs;
    private final Map<String, InputFile> found = new HashMap<>();

    SourceFiles(Path folder, boolean remoteSites, ExistingFiles existing, DeclaredOutputs outputs) {
        this.folder = PathText.normalize(folder + "/");
        this.remoteSites = remoteSites;
        this.existing = existing;
        this.outputs = outputs;
    }

    /** Checks that the path is an output or an existing file. A URI is only registered, to be looked up later. */
    void require(String path, UnlinkedTask reader, PathTemplate template) {
        if (outputs.producer(path) != null || found.containsKey(path)) {
            return;
        }
        Function<String, BadInputException> blame = fault -> template.error(
                "task " + reader.id() + " reads " + (path.isEmpty() ? template : path) + ", but " + fault);
        try {
            if (Uris.isUri(path)) {
                existing.want(path, blame);
            } else {
                checkPlace(path);
                found.put(path, locate(path, template));
            }
        } catch (BadInputException e) {
            throw blame.apply(String.valueOf(e.getMessage()));
        }
    }

    /** The size and locations of a path that was passed to {@link #require}. Empty for a URI. */
    Optional<InputFile> find(String path) {
        return Optional.ofNullable(found.get(path));
    }

    /** Makes an absolute or {@code ../} path relative to the workflow's folder, if it leads into that folder. */
    String withinFolder(String path) {
        return PathText.within(folder, path);
    }

    private void checkPlace(String path) {
        if (path.isEmpty() || (path.startsWith("../") && folder.startsWith(PathText.normalize(folder + path)))) {
            throw new BadInputException("that holds the whole of the workflow's folder; name the files it needs");
        }
        String inner = withinFolder(path);
        if (PathText.isState(inner)) {
            throw new BadInputException("that is where Farflow keeps its state");
        }
        existing.earlier().checkSource(path, inner);
        if (outputs.producer(inner) != null) {
            throw new BadInputException("a task makes that file; write it as " + inner);
        }
        if (outputs.producer(PathText.otherKind(inner)) != null) {
            throw new BadInputException(explainOtherKind(inner));
        }
        Optional<String> directory = outputs.directoryAround(inner);
        if (directory.isPresent()) {
            throw new BadInputException("that lies inside the output " + directory.get()
                    + (inner.equals(path) ? ", which it makes itself" : "; write it as " + inner));
        }
        Optional<String> output = outputs.outputInside(inner);
        if (output.isPresent()) {
            throw new BadInputException("the output " + output.get() + " lies inside that directory; read its files"
                    + " with a pattern such as " + inner + "*, or write the output elsewhere");
        }
    }

    private InputFile locate(String path, PathTemplate template) {
        Optional<InputFile> file = existing.find(path);
        if (file.isPresent()) {
            return file.get();
        }
        if (remoteSites && path.startsWith("/")) {
            return ONLY_ELSEWHERE;
        }
        List<String> candidates = new ArrayList<>(existing.siblings(path));
        if (candidates.contains(PathText.otherKind(path))) {
            throw new BadInputException(explainOtherKind(path));
        }
        if (candidates.contains(path)) {
            throw new BadInputException("that is a broken link, or its name is not valid in this locale");
        }
        candidates.addAll(outputs.paths());
        String advice = PathAdvice.about(template.toString());
        throw new BadInputException(MISSING + (advice.isEmpty() ? Spelling.suggestNearest(path, candidates) : advice));
    }

    static String explainOtherKind(String path) {
        return "that is a " + (path.endsWith("/") ? "file" : "directory") + "; write " + PathText.otherKind(path);
    }
}
