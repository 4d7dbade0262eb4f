package dev.farflow.internal.format;

import dev.farflow.internal.make.MakeLister;
import dev.farflow.internal.makeflow.MakeflowLister;
import dev.farflow.internal.rake.RakeLister;
import dev.farflow.internal.snakemake.SnakemakeLister;
import java.util.List;

/** Other tools' formats. A file that none of them recognises is read as Farflow's own YAML or JSON, or as a trace. */
final class Formats {
    static final List<Format> FOREIGN = List.of(
            new CwlFormat(),
            new ListedFormat(new MakeLister()),
            new ListedFormat(new MakeflowLister()),
            new PegasusFormat(),
            new ListedFormat(new RakeLister()),
            new ListedFormat(new SnakemakeLister()));

    private Formats() {}
}
