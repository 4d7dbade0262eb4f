package dev.farflow.internal.history.inventory;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.KeptFolderTable;
import dev.farflow.internal.provider.FolderShell;
import dev.farflow.internal.provider.LocalFolderShell;
import dev.farflow.internal.provider.RemoteFolderShell;
import dev.farflow.internal.sandbox.KeptFolders;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.store.StoreLayout;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a failed task's kept folder from the journal's record of it, for {@code farflow shell}. */
public final class KeptFolderSearch {
    private static final String GONE = "; run the task again to get a new one";

    private final StateFolder state;
    private final KeptFolderTable.Row row;
    private final KeptFolderTable.Origin origin;
    private final List<Path> localStores;

    /**
     * The name is a task's id, or a key of which one task has a folder.
     *
     * @throws BadInputException if no such folder is on record
     */
    public KeptFolderSearch(Journal journal, StateFolder state, String name) throws IOException {
        this.state = state;
        KeptFolderTable table = new KeptFolderTable(journal);
        row = choose(table.current(), name);
        origin = table.origin(row);
        localStores = table.stores(row, state);
    }

    private static KeptFolderTable.Row choose(Map<String, KeptFolderTable.Row> rows, String name) {
        List<String> tasks = rows.containsKey(name)
                ? List.of(name)
                : rows.keySet().stream()
                        .filter(task -> task.startsWith(name + "["))
                        .toList();
        if (tasks.isEmpty()) {
            throw new BadInputException(
                    "no folder is kept for task " + Spelling.quote(name) + Spelling.suggest(name, rows.keySet())
                            + "\nA folder is kept when a task's command fails and its node has room, until the task succeeds or farflow clean.");
        } else if (tasks.size() > 1) {
            throw new BadInputException(tasks.size() + " tasks of " + name
                    + " have a kept folder; name one, as in: farflow shell " + ShellQuote.quote(tasks.get(0)));
        }
        return requireNonNull(rows.get(tasks.get(0)));
    }

    /**
     * Reaches the folder. Without a sites file, it takes the one that the task's run had.
     *
     * @param currentFolder stands for the workflow's folder, if that has been moved
     * @throws BadInputException if the folder is gone, or may not be shown here
     */
    public FolderShell open(@Nullable Path sitesFile, Path currentFolder) throws IOException {
        Site site = site(sitesFile);
        if (row.isLocal()) {
            Path folder = localFolder();
            refuseIfConfined(site, folder.toString());
            return new LocalFolderShell(
                    site, Files.isDirectory(origin.workflowFolder()) ? origin.workflowFolder() : currentFolder, folder);
        }
        boolean inPod = requireNonNull(site.access()).agents() instanceof Access.InPods;
        if (inPod && row.outOfReach()) {
            throw gone(site, true);
        }
        refuseIfConfined(site, row.path());
        return RemoteFolderShell.find(site, row.node(), row.host(), row.path()).orElseThrow(() -> gone(site, inPod));
    }

    private Site site(@Nullable Path sitesFile) {
        RecordedSites sites = RecordedSites.of(state, sitesFile, origin.sitesFile());
        if (sites.obstacle().isPresent()) {
            throw new BadInputException(sites.obstacle().get());
        } else if (sites.platform().isEmpty() && row.isLocal()) {
            return Platform.local().site(0);
        }
        return sites.platform()
                .flatMap(platform -> platform.findSite(row.site()))
                .filter(site -> site.remote() != row.isLocal())
                .orElseThrow(
                        () -> new BadInputException(subject() + " is at the " + (row.isLocal() ? "local" : "remote")
                                + " site " + row.site() + "; name a sites file that has that site with --sites"));
    }

    private Path localFolder() {
        return localStores.stream()
                .map(store -> StoreLayout.keptFolders(store).resolve(row.name()))
                .filter(folder -> Files.exists(folder.resolve(KeptFolders.ENTER)))
                .max(Comparator.comparing(
                        folder -> folder.resolve(KeptFolders.ENTER).toFile().lastModified()))
                .orElseThrow(
                        () -> new BadInputException(subject() + " has been removed from node " + row.node() + GONE));
    }

    /** What is shown in the folder comes to this machine. Nothing records which of its files other patterns would confine. */
    private void refuseIfConfined(Site site, String folder) {
        boolean otherPatterns =
                !site.confinement().isEmpty() && !site.confinement().toString().equals(row.confinement());
        if (row.confined() || otherPatterns) {
            throw new BadInputException(subject()
                    + (row.confined()
                            ? " holds"
                            : " is from before its site's confine or release changed, and may hold")
                    + " files that may not leave site " + row.site() + ", so it is not shown here."
                    + "\nTo enter it, log in to "
                    + (row.isLocal() ? "that site" : row.host() + " or a host that sees its disk")
                    + (site.setup() == null ? "" : ", run the site's setup,") + " and run: bash "
                    + ShellQuote.quote(folder + "/" + KeptFolders.ENTER));
        }
    }

    private BadInputException gone(Site site, boolean inPod) {
        if (inPod) {
            return new BadInputException(
                    subject() + " was on its Pod's own disk, which goes with the Pod and cannot be entered"
                            + "\nTo keep such folders, put the scratch of site " + row.site() + " on a volume.");
        } else if (site.hasQueuedNodes()) {
            return new BadInputException(subject() + " was at " + row.path() + " on " + row.host()
                    + ". The login host does not see it, and that disk has gone with its job or is out of reach"
                    + "\nTo keep such folders, give site " + row.site()
                    + " a scratch folder that its nodes share with the login host.");
        }
        return new BadInputException(subject() + " is no longer at " + row.path() + " on " + row.host() + GONE);
    }

    private String subject() {
        return "the folder of task " + row.task();
    }
}
