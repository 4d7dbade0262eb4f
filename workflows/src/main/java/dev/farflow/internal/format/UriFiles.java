package dev.farflow.internal.format;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The files that URIs name. A directory's URI ends in a slash. A server that cannot be asked is reported by a {@link
 * BadInputException} without a location, to which the reader adds the file and line.
 */
public interface UriFiles {
    /** Refuses every URI. */
    UriFiles NONE = new UriFiles() {
        @Override
        public List<String> list(String directoryUri) {
            throw refusal();
        }

        @Override
        public Map<String, InputFile> find(Collection<String> uris) {
            throw refusal();
        }

        private BadInputException refusal() {
            return new BadInputException("URIs cannot be read here; copy the files into the workflow's folder");
        }
    };

    /**
     * The names in a directory, each subdirectory's with a slash, and none if it is absent. The directory's URI and a
     * name together are that file's URI. Called at most once for a directory, and never for http or https.
     */
    List<String> list(String directoryUri);

    /**
     * Where each of the files lies, by its URI as given, less those that are absent or of the other kind. Called once
     * for each server, with all the URIs that are needed of it.
     */
    Map<String, InputFile> find(Collection<String> uris);
}
