package dev.farflow.internal.history.inventory;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.FileQueries;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.KeptFolderTable;
import dev.farflow.internal.journal.LineageQueries;
import dev.farflow.internal.journal.PublicationTable;
import dev.farflow.internal.journal.RecordedOutput;
import dev.farflow.internal.sandbox.KeptFolders;
import dev.farflow.internal.state.Logs;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.store.StoreLayout;
import dev.farflow.internal.workflow.Builtins;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What {@code farflow clean} would remove. The caller holds the state folder's lock until it has been carried out. */
public final class Cleanup {
    /** What is to be removed. */
    public enum Scope {
        /** Replicas that no current execution wrote, and the kept folders of failed tasks. */
        STALE,
        /** Logs, and all replicas but those of results that have no other copy. */
        REPLACEABLE,
        EVERYTHING
    }

    private final Journal journal;
    private final ListMultimap<Path, String> keysByStore = ArrayListMultimap.create();
    private final ListMultimap<Path, String> foldersByStore = ArrayListMultimap.create();
    private final List<Path> layers = new ArrayList<>();
    private final List<Path> logs = new ArrayList<>();
    private final Set<String> spared = new TreeSet<>();
    private final List<Long> executions;
    private final Scope scope;
    private final SiteCleanup remote;
    private long bytes;

    /** The folder is the workflow's, where results are delivered. */
    public Cleanup(Journal journal, StateFolder state, Path folder, Scope scope, SiteCleanup remote)
            throws IOException {
        this.remote = remote;
        this.journal = journal;
        this.scope = scope;
        executions = new LineageQueries(journal).obsolete();
        FileQueries files = new FileQueries(journal);
        Map<String, String> kept = new HashMap<>();
        for (RecordedOutput output : toKeep(files, folder)) {
            kept.put(Replicas.key(output), output.path());
        }
        for (Path root : files.stores(state)) {
            StoreLayout.holdings(root).forEach((key, size) -> {
                String path = kept.get(key);
                if (path == null) {
                    keysByStore.put(root, key);
                    bytes += size;
                } else if (scope == Scope.REPLACEABLE) {
                    spared.add(path);
                }
            });
            KeptFolders.sizes(root).forEach((name, size) -> {
                foldersByStore.put(root, name);
                bytes += size;
            });
            if (scope != Scope.STALE && Files.exists(StoreLayout.logs(root))) {
                add(logs, StoreLayout.logs(root));
            }
        }
        remote.keep(kept.keySet());
        if (scope == Scope.REPLACEABLE) {
            spared.addAll(Maps.filterKeys(kept, remote::holds).values());
        }
        if (scope != Scope.STALE && Files.exists(state.layers())) {
            try (DirectoryStream<Path> parts = Files.newDirectoryStream(state.layers())) {
                for (Path part : parts) {
                    // These are small, and without them a workflow that grows could not be known to be up to date.
                    if (scope == Scope.EVERYTHING || !part.equals(state.layer(Builtins.AWAITED))) {
                        add(layers, part);
                    }
                }
            }
        }
        if (scope != Scope.STALE && Files.exists(state.cwlResults().resolve(Job.FOLDER))) {
            add(layers, state.cwlResults().resolve(Job.FOLDER));
        }
        if (scope != Scope.STALE) {
            for (Path log : Logs.all(state).values()) {
                add(logs, log);
            }
        }
    }

    private Collection<RecordedOutput> toKeep(FileQueries files, Path folder) throws IOException {
        return switch (scope) {
            case STALE -> files.currentOutputs();
            case REPLACEABLE -> resultsMissingFrom(files, folder);
            case EVERYTHING -> List.of();
        };
    }

    /** The results that are neither in the folder nor published. */
    private Collection<RecordedOutput> resultsMissingFrom(FileQueries files, Path folder) throws IOException {
        Map<String, RecordedOutput> missing = new HashMap<>();
        for (RecordedOutput result : files.results()) {
            if (!Replicas.isIntact(result, folder.resolve(result.path()))) {
                missing.put(result.path(), result);
            }
        }
        missing.keySet()
                .removeAll(remote.stillPublished(PublicationTable.read(journal), missing, new Digests(journal)));
        return missing.values();
    }

    private void add(List<Path> list, Path tree) throws IOException {
        list.add(tree);
        bytes += Listing.of(tree).bytes();
    }

    /** Files go first, which makes room for the journal's transaction on a full disk. */
    public void carryOut() throws IOException, InterruptedException {
        remote.carryOut(scope != Scope.STALE);
        for (Path store : keysByStore.keySet()) {
            StoreLayout.remove(store, keysByStore.get(store));
        }
        for (Path store : foldersByStore.keySet()) {
            KeptFolders.remove(store, foldersByStore.get(store));
        }
        for (Path tree : Iterables.concat(layers, logs)) {
            Trees.delete(tree);
        }
        KeptFolderTable folders = new KeptFolderTable(journal);
        folders.all().stream()
                .filter(row -> row.isLocal() || remote.hasReached(row.site()))
                .forEach(folders::delete);
        for (long id : executions) {
            journal.forget(id);
        }
        journal.commit();
    }

    public long bytes() {
        return bytes
                + remote.bytes()
                + remote.folders().stream().mapToLong(Long::longValue).sum();
    }

    /** How many kept folders of failed tasks go. */
    public int folders() {
        return foldersByStore.size() + remote.folders().size();
    }

    public int replicas() {
        return keysByStore.size() + layers.size() + remote.replicas();
    }

    public int logs() {
        return logs.size();
    }

    public int executions() {
        return executions.size();
    }

    /** The results that stay because a store has their only copy. */
    public List<String> spared() {
        return List.copyOf(spared);
    }
}
