package dev.farflow.internal.cli;

import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.SitesFile;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that plans, but for the strategy, of which {@code bench} takes several. */
final class PlanningOptions {
    @Option(names = "--sites", paramLabel = "FILE", description = "The sites file.")
    @Nullable
    Path sites;

    @Option(names = "--seed", paramLabel = "N", description = "Seeds every random choice (default: ${DEFAULT-VALUE}).")
    long seed = PlanOptions.DEFAULT_SEED;

    @Option(names = "--no-replan", description = "Keep to the first plan, whatever the run measures.")
    boolean noReplan;

    @Option(names = "--json", description = "Print one JSON object on standard output, and nothing else.")
    boolean json;

    Platform platform(Invocation invocation, Supplier<Platform> otherwise) {
        return sites == null ? otherwise.get() : SitesFile.read(invocation.resolve(sites));
    }

    PlanOptions with(String strategy) {
        return new PlanOptions(strategy, seed);
    }

    /** For the help text. */
    static final class Strategies implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Planner.strategies().iterator();
        }
    }
}
