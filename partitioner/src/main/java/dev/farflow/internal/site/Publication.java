package dev.farflow.internal.site;

import dev.farflow.internal.pattern.PathPattern;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.workflow.Location;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * An entry under {@code publish}: a place at which the files that match are put under their own names.
 *
 * @param site the number of the site whose folder the place is; empty for a URI
 * @param place a URI, or a path as the site's {@code data} would have it
 */
public record Publication(List<PathPattern> files, OptionalInt site, String place, Location location) {
    public boolean covers(String path) {
        return !path.startsWith(".farflow/") && files.stream().anyMatch(pattern -> pattern.covers(path));
    }

    /** The sites whose nodes may write to the place. The last is the one to fall back on. */
    public List<Integer> writers(Platform platform) {
        if (site.isPresent()) {
            return List.of(site.getAsInt());
        }
        Address address = Address.parse(place);
        List<Integer> owners =
                platform.sitesWithServerOf(address).stream().map(Site::index).toList();
        if (!owners.isEmpty()) {
            return owners;
        }
        Stream<Integer> others = platform.sites().stream()
                .filter(other -> other.index() != platform.home() && Platform.meansTheSameEverywhere(address))
                .map(Site::index);
        return Stream.concat(others, Stream.of(platform.home())).toList();
    }
}
