package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.storage.BlockRange;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Uris;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the {@link BlockRange}s of inputs that lie in HDFS. Each is then an input of its own, with its block's hosts. */
record BlockRanges(UriFiles uris, Map<String, FileTree> siteData) {
    /** By path, in the file's order. Empty if the file is not in HDFS. */
    Map<String, InputFile> of(String path, InputFile whole, long maxBytes) {
        String directory = BlockRange.directoryOf(path, maxBytes);
        Map<String, InputFile> ranges = new TreeMap<>(Comparator.comparingLong(
                range -> BlockRange.parse(range).orElseThrow().start()));
        if (Uris.isUri(path)) {
            if (Address.parse(path).scheme().equals("hdfs")) {
                List<String> listed =
                        uris.list(directory).stream().map(directory::concat).toList();
                ranges.putAll(uris.find(listed));
            }
        } else if (!whole.atHome()
                && whole.sites().size() == 1
                && !whole.hosts().isEmpty()) {
            // With a copy elsewhere, ranges of two versions could be mixed.
            String site = Iterables.getOnlyElement(whole.sites());
            FileTree data = requireNonNull(siteData.get(site));
            for (String name : data.list(directory)) {
                String range = directory + name;
                Set<String> hosts = data.hosts(range).stream()
                        .map(host -> site + "/" + host)
                        .collect(Collectors.toUnmodifiableSet());
                ranges.put(range, new InputFile(data.size(range).orElseThrow(), false, whole.sites(), hosts));
            }
        }
        // A file that is being written may not add up, and is then read whole.
        return ranges.values().stream().mapToLong(InputFile::bytes).sum() == whole.bytes() ? ranges : Map.of();
    }
}
