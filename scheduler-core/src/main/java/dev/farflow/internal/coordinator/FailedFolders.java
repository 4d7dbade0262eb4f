package dev.farflow.internal.coordinator;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.KeptFolderTable;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.rpc.Threads;
import dev.farflow.internal.sandbox.KeptFolders;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteStores;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A run's account of the folders that nodes keep of failed tasks. A node removes its own when the task next ends there.
 * Those on other nodes are removed at the end of the run, or by a later one if their node cannot be reached.
 */
final class FailedFolders {
    private static final Logger LOG = LoggerFactory.getLogger(FailedFolders.class);

    /** For all sites together, since one that is cut off would otherwise hold up the run's end for its whole lease. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final Platform platform;
    private final StateFolder state;
    private final boolean atHome;
    private final long run;
    private final KeptFolderTable table;
    private final ListMultimap<String, KeptFolderTable.Row> byTask = ArrayListMultimap.create();

    /** By task, why the folder of its last failure in this run was not kept. */
    private final Map<String, String> refusals = new HashMap<>();

    /** The tasks whose folders lie at a batch site whose login host did not answer. */
    private final Set<String> inDoubt = new HashSet<>();

    FailedFolders(Platform platform, RunSettings settings, Journal journal) throws IOException {
        this.platform = platform;
        state = settings.state();
        atHome = settings.atSite() == null;
        run = journal.run();
        table = new KeptFolderTable(journal);
        table.all().forEach(row -> byTask.put(row.task(), row));
    }

    Set<String> tasks() {
        return Set.copyOf(byTask.keySet());
    }

    /** Marks the task's folder, if it has one, as no longer wanted. */
    void supersede(String task) {
        refusals.remove(task);
        if (byTask.containsKey(task)) {
            current(task).ifPresent(row -> put(row.superseded()));
        }
    }

    private Optional<KeptFolderTable.Row> current(String task) {
        return byTask.get(task).stream().filter(KeptFolderTable.Row::current).findFirst();
    }

    private void put(KeptFolderTable.Row row) {
        byTask.get(row.task()).removeIf(other -> other.isOn(row.site(), row.node()));
        byTask.put(row.task(), row);
        table.put(row);
    }

    private void delete(KeptFolderTable.Row row) {
        byTask.remove(row.task(), row);
        table.delete(row);
    }

    private List<KeptFolderTable.Row> rows(Predicate<KeptFolderTable.Row> which) {
        return byTask.values().stream().filter(which).toList();
    }

    /** Takes a node's word on what became of a failed attempt's folder. */
    void add(String task, Site site, String node, Wire.KeptFolder folder) {
        if (folder.getEvictedCount() > 0) {
            rows(row -> row.isOn(site.name(), node) && folder.getEvictedList().contains(row.name()))
                    .forEach(this::delete);
        }
        if (!folder.getRefusal().isEmpty()) {
            refusals.put(task, folder.getRefusal());
            return;
        }
        put(new KeptFolderTable.Row(
                task,
                site.name(),
                node,
                run,
                folder.getName(),
                site.remote() ? folder.getHost() : "",
                site.remote() ? folder.getPath() : "",
                folder.getBytes(),
                folder.getConfined(),
                site.confinement().toString(),
                !site.keepsFiles(),
                true));
    }

    /** Removes the folders that are no longer wanted, and finds out which of the batch jobs' new ones outlast them. */
    void settle(RemoteSites remoteSites) throws IOException, InterruptedException {
        SiteStores stores = new SiteStores(platform, state, remoteSites);
        Map<KeptFolderTable.Row, Future<Boolean>> answers = new LinkedHashMap<>();
        for (KeptFolderTable.Row row : rows(row -> !row.isLocal())) {
            Site site = platform.findSite(row.site()).filter(Site::remote).orElse(null);
            if (site != null && !row.current()) {
                answers.put(row, Threads.POOL.submit(() -> stores.removeFolder(site, row.node(), row.name())));
            } else if (site != null && row.run() == run && site.hasQueuedNodes() && !row.outOfReach()) {
                List<String> script = List.of(row.path() + "/" + KeptFolders.ENTER);
                answers.put(
                        row,
                        Threads.POOL.submit(() -> !remoteSites
                                .queryFiles(site, Rpc.FileQuery.Kind.DESCRIBE, script)
                                .isEmpty()));
            }
        }
        for (KeptFolderTable.Row row : rows(row -> atHome && row.isLocal() && !row.current())) {
            removeLocal(row);
        }
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (Map.Entry<KeptFolderTable.Row, Future<Boolean>> answer : answers.entrySet()) {
            await(answer.getKey(), answer.getValue(), deadline);
        }
    }

    private void removeLocal(KeptFolderTable.Row row) throws IOException {
        for (Path store : table.stores(row, state)) {
            try {
                KeptFolders.remove(store, List.of(row.name()));
            } catch (IOException e) {
                LOG.info("the folder of task {} stays: {}", row.task(), Trees.describe(e));
                return;
            }
        }
        delete(row);
    }

    private void await(KeptFolderTable.Row row, Future<Boolean> answer, long deadline) throws InterruptedException {
        try {
            boolean yes = answer.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (yes && !row.current()) {
                delete(row);
            } else if (!yes && row.current()) {
                put(row.unseen());
            }
        } catch (ExecutionException | TimeoutException e) {
            answer.cancel(true);
            LOG.info("node {} gave no answer about the folder of task {}: {}", row.node(), row.task(), e.toString());
            if (row.current()) {
                inDoubt.add(row.task());
            }
        }
    }

    /** The same failure, which now says what became of its task's folder. */
    Failure annotate(Failure failure) {
        String task = failure.task();
        if (task == null || inDoubt.contains(task)) {
            return failure;
        } else if (refusals.containsKey(task)) {
            return failure.withFolderNote("Its folder was not kept: " + refusals.get(task) + ".");
        }
        return current(task)
                .filter(row -> row.run() == run)
                .map(row -> failure.withFolderNote(note(row)))
                .orElse(failure);
    }

    private static String note(KeptFolderTable.Row row) {
        if (row.outOfReach()) {
            return "Its folder is on its node's own disk, and goes with the job or Pod. To keep it, name a scratch folder that the site's nodes share.";
        } else if (row.confined()) {
            return "Its folder is kept, and is confined like its log. To enter it at its site, see: farflow shell "
                    + ShellQuote.quote(row.task());
        }
        return "Its folder is kept: farflow shell " + ShellQuote.quote(row.task());
    }
}
