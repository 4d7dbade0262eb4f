package dev.farflow.internal.history.inventory;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.content.TreeReader;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.history.RecordedConfinement;
import dev.farflow.internal.history.lineage.FileNames;
import dev.farflow.internal.journal.FileQueries;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.PublicationTable;
import dev.farflow.internal.journal.RecordedFile;
import dev.farflow.internal.journal.RecordedOutput;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.session.SiteStores;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.store.Pack;
import dev.farflow.internal.store.StoreLayout;
import dev.farflow.internal.transfer.Delivery;
import dev.farflow.internal.transfer.SourceException;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.FolderView;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The latest version of an output, and the places where it may lie. Using it needs neither journal nor lock.
 *
 * @param stores those on this machine
 * @param delivered where it would lie as a result
 * @param published its published copies
 */
public record Retrieval(
        RecordedOutput output,
        List<Path> stores,
        Path delivered,
        List<PublicationTable.Row> published,
        RecordedSites sites) {
    /**
     * Finds the output in the journal.
     *
     * @param folder the workflow's, where a result may have been delivered
     * @param sitesFile if null, that of the run which made the output
     * @throws BadInputException if it is confined
     */
    public static Retrieval of(Journal journal, StateFolder state, Path folder, String name, @Nullable Path sitesFile)
            throws IOException {
        RecordedFile file = FileNames.find(journal, folder, name);
        FileQueries files = new FileQueries(journal);
        RecordedOutput output = files.outputsAt(file.path()).stream()
                .filter(written -> written.version().digest().equals(file.digest()))
                .findFirst()
                .orElseThrow(() ->
                        new BadInputException(file.path() + " is an input, which no task made; read it where it lies"));
        if (FolderView.isSideLayer(output.path())) {
            throw new BadInputException(name + " is a side file, which job " + output.task()
                    + " wrote beside its outputs; name one of those as a target, and it comes with them");
        }
        if (output.version().isStream()) {
            throw new BadInputException(output.path() + " went from " + output.task()
                    + " to its reader through a pipe, and was not stored; to have it made as a file, name it as a target: farflow run WORKFLOW "
                    + Spelling.quote(output.path()));
        }
        RecordedSites sites = RecordedSites.of(state, sitesFile, files.sitesFileOf(output));
        if (sites.platform().isPresent()) {
            refuseIfConfined(output, journal, sites.platform().get());
        }
        return new Retrieval(
                output,
                files.stores(state),
                folder.resolve(output.path()),
                PublicationTable.read(journal).stream()
                        .filter(row ->
                                row.path().equals(output.path()) && row.digest().equals(file.digest()))
                        .toList(),
                sites);
    }

    private static void refuseIfConfined(RecordedOutput output, Journal journal, Platform platform) throws IOException {
        Optional<Site> keeper = new RecordedConfinement(journal, platform)
                .siteOf(output)
                .flatMap(platform::findSite)
                .or(() -> platform.findSite(output.site())
                        .filter(site -> site.confinement().confines(output.path())))
                .filter(site -> site.index() != platform.home());
        if (keeper.isPresent()) {
            throw new BadInputException(
                    output.path() + " is confined to site " + keeper.get().name()
                            + ", and cannot be fetched; publish it at that site, or release it in the sites file");
        }
    }

    /** Writes a plain file's content, once it has been verified. */
    public void copyTo(OutputStream out) throws IOException, InterruptedException {
        Optional<PieceReader> local = verifiedCopy();
        if (local.isPresent()) {
            try (PieceReader reader = local.get()) {
                for (Piece piece = reader.next(); piece != null; piece = reader.next()) {
                    out.write(piece.data());
                }
            }
            return;
        }
        Path folder = Files.createTempDirectory("farflow-");
        try {
            fetch(folder.resolve("copy"));
            Files.copy(folder.resolve("copy"), out);
        } finally {
            Trees.tidyAway(folder);
        }
    }

    /**
     * Puts a copy at the target, whole or not at all.
     *
     * @throws BadInputException if something else is there
     */
    public void copyTo(Path target) throws IOException, InterruptedException {
        if (Replicas.isIntact(output, target)) {
            return;
        } else if (Files.exists(target, NOFOLLOW_LINKS)) {
            throw new BadInputException(
                    target + " exists and differs from " + output.path() + "; remove it, or choose another --out");
        }
        Optional<PieceReader> local = verifiedCopy();
        if (local.isEmpty() || !Delivery.copy(file(), local.get(), target)) {
            fetch(target);
        }
    }

    private Optional<PieceReader> verifiedCopy() throws IOException {
        for (Path store : stores) {
            Optional<PieceReader> copy = readIfIntact(StoreLayout.locate(store, Replicas.key(output)));
            copy = copy.isPresent() ? copy : new Pack(store).read(file());
            if (copy.isPresent()) {
                return copy;
            }
        }
        return readIfIntact(delivered);
    }

    private Optional<PieceReader> readIfIntact(Path place) throws IOException {
        return Replicas.isIntact(output, place) ? Optional.of(new TreeReader(place)) : Optional.empty();
    }

    private Wire.File file() {
        return Messages.file(output.path(), output.version());
    }

    /** Asks one site after another, beginning with the one that made the file. */
    private void fetch(Path target) throws IOException, InterruptedException {
        Set<String> obstacles = new LinkedHashSet<>();
        sites.obstacle().ifPresent(obstacles::add);
        for (Site site : sites.platform().stream()
                .flatMap(platform -> platform.sites().stream())
                .sorted(Comparator.comparing(site -> !site.name().equals(output.site())))
                .toList()) {
            try (RecordedSites.Visit visit = sites.visit(site)) {
                if (fetchFrom(site, visit.stores(), target, obstacles)) {
                    return;
                }
            } catch (SiteException e) {
                obstacles.add(Trees.describe(e));
            }
        }
        throw new IOException("no store has an intact copy of " + output.path()
                + (obstacles.isEmpty()
                        ? ": it was evicted, cleaned away or damaged, or lies on a batch node's own disk"
                        : " that can be read now:\n" + String.join("\n", obstacles))
                + "\nTo have it brought here or made again, name it as a target: farflow run WORKFLOW "
                + Spelling.quote(output.path()));
    }

    private boolean fetchFrom(Site site, SiteStores stores, Path target, Set<String> obstacles)
            throws IOException, InterruptedException {
        List<Map.Entry<Node, Rpc.Retrieve.Builder>> sources = new ArrayList<>();
        Node first = site.nodes().get(0);
        site.allNodes().stream()
                .filter(Node::remote)
                .forEach(node -> sources.add(Map.entry(node, Rpc.Retrieve.newBuilder())));
        if (site.storage() != null) {
            sources.add(Map.entry(first, Rpc.Retrieve.newBuilder().setStorage(true)));
        }
        published.stream()
                .filter(row -> row.site().equals(site.name()))
                .forEach(row ->
                        sources.add(Map.entry(first, Rpc.Retrieve.newBuilder().setAddress(row.address()))));
        for (Map.Entry<Node, Rpc.Retrieve.Builder> source : sources) {
            try {
                if (Delivery.copy(
                        file(),
                        stores.retrieve(source.getKey(), source.getValue().setFile(file())),
                        target)) {
                    return true;
                }
            } catch (IOException e) {
                if (!(e.getCause() instanceof SourceException)) {
                    throw e;
                } else if (!Trees.describe(e).endsWith("no such file or directory")) {
                    obstacles.add("site " + site.name() + ": " + Trees.describe(e));
                }
            }
        }
        return false;
    }
}
