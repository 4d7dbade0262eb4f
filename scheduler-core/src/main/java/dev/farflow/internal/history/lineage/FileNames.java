package dev.farflow.internal.history.lineage;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.journal.FileQueries;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RecordedFile;
import dev.farflow.internal.journal.ViewTable;
import dev.farflow.internal.pattern.PiecePath;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.FolderView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Finds the recorded file that a user means. */
public final class FileNames {
    private FileNames() {}

    /**
     * The version that was last read or written under this name. For a side file, it is the layer that holds the file.
     *
     * @param folder the workflow's folder, for a name that is absolute
     * @throws BadInputException with a suggestion, if there is none
     */
    public static RecordedFile find(Journal journal, Path folder, String name) throws IOException {
        FileQueries files = new FileQueries(journal);
        Path absolute = folder.resolve(name).normalize();
        Path relative = folder.relativize(absolute);
        for (String path : List.of(relative.toString(), relative + "/", absolute.toString(), absolute + "/")) {
            Optional<RecordedFile> file = files.latest(path);
            if (file.isPresent()) {
                return file.get();
            }
        }
        Optional<String> layer = ViewTable.layerOf(journal, relative.toString());
        if (layer.isPresent()) {
            return files.latest(layer.get()).orElseThrow();
        }
        for (Path around = relative.getParent(); around != null; around = around.getParent()) {
            if (files.latest(around + "/").isPresent()) {
                throw new BadInputException(
                        name + " lies inside a directory that is recorded as one file; ask for " + around + "/");
            }
        }
        List<String> known = files.paths().stream()
                .filter(path -> !FolderView.isLayer(path)
                        && !Builtins.isAwaited(path)
                        && PiecePath.parse(path).isEmpty())
                .toList();
        throw new BadInputException("no finished task has read or written " + Spelling.quote(name)
                + known.stream()
                        .filter(path -> path.endsWith("/" + relative))
                        .findFirst()
                        .map(path -> "; did you mean " + Spelling.quote(path) + "?")
                        .orElseGet(() -> Spelling.suggest(relative.toString(), known)));
    }
}
