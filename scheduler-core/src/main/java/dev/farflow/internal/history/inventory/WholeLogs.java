package dev.farflow.internal.history.inventory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.journal.FileQueries;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.session.SiteStores;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.Logs;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import org.jspecify.annotations.Nullable;

/** Prints tasks' logs. A remote task's long log was cut on its way home, and the rest is fetched from its node. */
public final class WholeLogs implements AutoCloseable {

    private final StateFolder state;
    private final @Nullable Path sitesFile;
    private final Consumer<String> warnings;
    private final Map<String, Optional<RecordedSites.Visit>> visits = new HashMap<>();

    /** Without a sites file, it takes the latest that a run has used and that has the site. */
    public WholeLogs(StateFolder state, @Nullable Path sitesFile, Consumer<String> warnings) {
        this.state = state;
        this.sitesFile = sitesFile;
        this.warnings = warnings;
    }

    /** Prints whole lines of the log of this file name, with what any note among them stands for. */
    public void copy(String log, byte[] bytes, OutputStream out) throws IOException, InterruptedException {
        int copied = 0;
        for (MatchResult note :
                Logs.Cut.NOTE.matcher(new String(bytes, ISO_8859_1)).results().toList()) {
            out.write(bytes, copied, note.start() - copied);
            copied = fetch(Logs.Cut.of(note), log, out) ? note.end() : note.start();
        }
        out.write(bytes, copied, bytes.length - copied);
    }

    private boolean fetch(Logs.Cut cut, String log, OutputStream out) throws IOException, InterruptedException {
        if (!visits.containsKey(cut.site())) {
            visits.put(cut.site(), visit(cut.site()));
        }
        SiteStores stores = requireNonNull(visits.get(cut.site()))
                .map(RecordedSites.Visit::stores)
                .orElse(null);
        Node node = stores == null
                ? null
                : stores.platform().findSite(cut.site()).orElseThrow().nodes().stream()
                        .filter(one -> one.name().equals(cut.node()))
                        .findFirst()
                        .orElse(null);
        if (stores == null || node == null) {
            return false;
        }
        Rpc.LogPart.Builder part =
                Rpc.LogPart.newBuilder().setName(log).setOffset(cut.offset()).setBytes(cut.bytes());
        long arrived = 0;
        try (PieceReader reader =
                stores.retrieve(node, Rpc.Retrieve.newBuilder().setLog(part))) {
            for (Piece piece = reader.next(); piece != null; piece = reader.next()) {
                out.write(piece.data());
                arrived += piece.data().length;
            }
        } catch (IOException e) {
            warnings.accept("cannot fetch the start of the log from node " + cut.node() + ": " + Trees.describe(e));
        }
        return arrived == cut.bytes();
    }

    private Optional<RecordedSites.Visit> visit(String name) throws IOException, InterruptedException {
        List<Path> recorded = sitesFile != null
                ? List.of(sitesFile)
                : Journal.consult(state, journal -> new FileQueries(journal).sitesFiles())
                        .orElse(List.of());
        String cause = "no recorded sites file has it; name one with --sites";
        for (Path file : recorded) {
            RecordedSites sites = RecordedSites.of(state, sitesFile, Optional.of(file));
            Optional<Site> site = sites.platform().flatMap(platform -> platform.findSite(name));
            try {
                if (site.isPresent()) {
                    return Optional.of(sites.visit(site.get()));
                }
            } catch (SiteException e) {
                cause = Trees.describe(e);
                break;
            }
        }
        warnings.accept("cannot fetch the start of the log from site " + name + ": " + cause);
        return Optional.empty();
    }

    @Override
    public void close() throws IOException {
        for (RecordedSites.Visit visit :
                visits.values().stream().flatMap(Optional::stream).toList()) {
            visit.close();
        }
    }
}
