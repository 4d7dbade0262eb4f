package dev.farflow.internal.format;

import dev.farflow.internal.make.MakeLister;
import dev.farflow.internal.makeflow.MakeflowLister;
import dev.farflow.internal.rake.RakeLister;
import dev.farflow.internal.snakemake.SnakemakeLister;
import java.util.ArrayList;
import java.util.List;

/** Other tools' formats. A file that none of them recognises is YAML or JSON: ours, or a trace. */
final class Formats {
    static final List<Format> FOREIGN = foreign();

    private Formats() {}

    private static List<Format> foreign() {
        List<Format> formats = new ArrayList<>();
        formats.add(new ListedFormat(new MakeLister()));
        formats.add(new ListedFormat(new MakeflowLister()));

        formats.add(new PegasusFormat());

        formats.add(new ListedFormat(new RakeLister()));
        formats.add(new ListedFormat(new SnakemakeLister()));

        return List.copyOf(formats);
    }
}
