package dev.farflow.internal.format;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Servers in memory, which record what they are asked. Whatever is named "closed" cannot be opened. */
final class ListedUris implements UriFiles {
    static final InputFile REPLICA = new InputFile(7, false, Set.of("a"), Set.of("a/n1"));

    final List<String> listed = new ArrayList<>();
    final List<List<String>> batches = new ArrayList<>();
    private final List<String> files;

    ListedUris(String... files) {
        this.files = List.of(files);
    }

    @Override
    public List<String> list(String directory) {
        listed.add(directory);
        open(directory);
        return files.stream()
                .filter(file -> file.startsWith(directory) && !file.equals(directory))
                .map(file -> file.substring(directory.length(), PathText.endOfName(file, directory.length())))
                .distinct()
                .toList();
    }

    @Override
    public Map<String, InputFile> find(Collection<String> uris) {
        batches.add(List.copyOf(uris));
        uris.forEach(ListedUris::open);
        return uris.stream()
                .filter(uri ->
                        files.stream().anyMatch(file -> uri.endsWith("/") ? file.startsWith(uri) : file.equals(uri)))
                .collect(Collectors.toMap(uri -> uri, uri -> REPLICA));
    }

    private static void open(String uri) {
        if (uri.contains("closed")) {
            throw new BadInputException("permission denied");
        }
    }
}
