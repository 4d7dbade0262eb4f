package dev.farflow.internal.placement;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The end of a message about a name that is not among the known ones. */
final class KnownNames {
    private KnownNames() {}

    static String suggest(String typed, List<String> known) {
        String nearest = Collections.min(
                known,
                Comparator.comparing(
                        name -> LevenshteinDistance.getDefaultInstance().apply(typed, name)));
        return "; did you mean " + nearest + "? The choices are " + String.join(", ", known);
    }
}
