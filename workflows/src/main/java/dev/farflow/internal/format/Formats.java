package dev.farflow.internal.format;

import java.util.ArrayList;
import java.util.List;

/** Other tools' formats. A file that none of them recognises is YAML or JSON: ours, or a trace. */
final class Formats {
    static final List<Format> FOREIGN = foreign();

    private Formats() {}

    private static List<Format> foreign() {
        List<Format> formats = new ArrayList<>();
        // make

        // pegasus

        // rake

        return List.copyOf(formats);
    }
}
