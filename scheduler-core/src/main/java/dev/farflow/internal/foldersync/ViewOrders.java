package dev.farflow.internal.foldersync;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.listing.FolderSpellings;
import dev.farflow.internal.protocol.LayerEntry;
import dev.farflow.internal.protocol.ViewOrder;
import dev.farflow.internal.view.Layer;
import dev.farflow.internal.view.ViewPaths;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says what a job's view has besides the sources: its parents' side files whole, and older work by name. */
final class ViewOrders {
    /** Each job gets the names of at least this many ancestors' files. */
    private static final int LEAST_ANCESTORS = 1000;

    /** How many more all of a run's jobs get together, or a long chain would cost the square of its length. */
    private static final long ALLOWANCE = 2_000_000;

    private static final String DECLARE_IT = " makes; declare it as an input of this job";

    private Workflow workflow;
    private final Jobs jobs;
    private final SourceSnapshot sources;
    private final ViewOrder common;

    /** The jobs that lack some names. Those to which names may matter have an allowance of their own. */
    private final BitSet incomplete = new BitSet();

    private long leftForListers = ALLOWANCE;
    private long leftForOthers = ALLOWANCE;

    ViewOrders(Workflow workflow, Jobs jobs, SourceSnapshot sources) {
        this.sources = sources;
        this.workflow = workflow;
        this.jobs = jobs;
        common = ViewOrder.newBuilder()
                .addAllHome(FolderSpellings.of(workflow.folder()).stream()
                        .map(Path::toString)
                        .toList())
                .setLevelsAbove(IntStream.range(0, workflow.fileCount())
                        .map(file -> ViewPaths.levelsAbove(workflow.path(file)))
                        .max()
                        .orElse(0))
                .addAllExcluded(workflow.toolRules().orElseThrow().excluded().stream()
                        .map(path -> workflow.folder()
                                .relativize(workflow.folder().resolve(path).normalize())
                                .toString())
                        .toList())
                .addAllSourceLayers(workflow.view().orElseThrow().sourceLayers().keySet())
                .build();
    }

    void follow(Workflow grown) {
        workflow = grown;
    }

    /** The pipes are the files that the job reads or writes as streams. */
    ViewOrder of(int task, Set<Integer> pipes) {
        ViewOrder.Builder order = common.toBuilder().setSideOutput(workflow.path(jobs.sideLayer(task)));
        Set<Integer> reads = new HashSet<>();
        Arrays.stream(workflow.reads(task)).forEach(reads::add);
        Map<String, LayerEntry> inherited = new TreeMap<>();
        Map<String, LayerEntry> latest = new HashMap<>();
        Set<String> fromSources = new TreeSet<>();
        Set<Integer> partlyRead = partlyRead(task);
        List<Integer> ancestors = new ArrayList<>(ancestors(task));
        ancestors.removeAll(writersOfStreams(task));
        order.addAllNamingHome(storedStreamsNamingHome(task, pipes));
        if (jobs.isSerial() && jobs.listsFolders(task)) {
            addEarlierOutputs(task, reads, inherited);
        }
        for (int ancestor : ancestors) {
            JobRecord record = requireNonNull(jobs.record(ancestor));
            int[] writes = jobs.outputs(ancestor);
            for (int i = 0; i < writes.length; i++) {
                String path = ViewPaths.of(workflow.path(writes[i]));
                inherited.remove(path);
                if (partlyRead.contains(writes[i])) {
                    sources.inside(path).forEach(old -> inherited.put(old, deleted(old)));
                } else if (!reads.contains(writes[i]) && !jobs.isTemporary(writes[i])) {
                    inherited.put(path, output(writes[i], record.outputs().get(i)));
                }
            }
            boolean isParent = reads.contains(jobs.sideLayer(ancestor));
            if (isParent) {
                order.addAllNamingHome(record.report().getNamingHomeList());
            }
            if (isParent && record.report().getChangesCount() > 0) {
                order.addSideLayers(workflow.path(jobs.sideLayer(ancestor)));
            }
            for (LayerEntry change : record.report().getChangesList()) {
                String path = change.getPath();
                LayerEntry before = latest.put(path, change);
                inherited.remove(path);
                fromSources.remove(path);
                if (record.applied() && isInFolder(change)) {
                    fromSources.add(path);
                } else if (lacksEarlierLines(ancestor, change, before)) {
                    inherited.put(path, withheld(change, "several jobs append to; have each write a file of its own"));
                } else if (!isParent) {
                    inherited.put(path, byName(change, ancestor));
                }
            }
        }
        // A declared input is staged, whatever became of it in another job's view.
        reads.forEach(file -> inherited.computeIfPresent(
                ViewPaths.of(workflow.path(file)),
                (path, entry) -> entry.getKind() == LayerEntry.Kind.DELETED ? null : entry));
        return order.addAllInherited(inherited.values())
                .addAllFromSources(fromSources)
                .build();
    }

    /** The jobs that may run together with this one, so that it is shown nothing of theirs. */
    private Set<Integer> writersOfStreams(int task) {
        Set<Integer> writers = new HashSet<>();
        for (int parent : workflow.parents(task)) {
            if (!workflow.task(parent).policy().streams().isEmpty()
                    && !Ints.contains(workflow.reads(task), jobs.sideLayer(parent))) {
                writers.add(parent);
                writers.addAll(writersOfStreams(parent));
            }
        }
        return writers;
    }

    /** Those of its inputs that are streams, but were written as files and name the workflow's folder. */
    private List<String> storedStreamsNamingHome(int task, Set<Integer> pipes) {
        return Arrays.stream(workflow.reads(task))
                .filter(file -> workflow.producer(file) != Workflow.NO_TASK && !pipes.contains(file))
                .filter(file -> workflow.task(workflow.producer(file))
                        .policy()
                        .streams()
                        .contains(workflow.path(file)))
                .filter(file -> requireNonNull(jobs.record(workflow.producer(file)))
                        .report()
                        .getNamingHomeList()
                        .contains(workflow.path(file)))
                .mapToObj(workflow::path)
                .toList();
    }

    /** The directories of which the job gets only some files. */
    private Set<Integer> partlyRead(int task) {
        return Arrays.stream(workflow.reads(task))
                .flatMap(file -> workflow.unpackedFrom(file).stream())
                .boxed()
                .collect(Collectors.toSet());
    }

    private static LayerEntry deleted(String path) {
        return LayerEntry.newBuilder()
                .setPath(path)
                .setKind(LayerEntry.Kind.DELETED)
                .build();
    }

    /** Whether the folder's own copy should count. One too large to ship does only if it is no longer the job's. */
    private boolean isInFolder(LayerEntry change) {
        return !change.getDigest().isEmpty()
                && sources.entry(change.getPath())
                        .filter(source ->
                                source.getKind() == LayerEntry.Kind.FILE || source.getBytes() != change.getBytes())
                        .isPresent();
    }

    /** A serial tool would have made them by now. Here they may not exist yet, so their sizes are made up. */
    private void addEarlierOutputs(int task, Set<Integer> reads, Map<String, LayerEntry> inherited) {
        if (task > LEAST_ANCESTORS + leftForListers) {
            incomplete.set(task);
            return;
        }
        leftForListers -= Math.max(0, task - LEAST_ANCESTORS);
        for (int earlier = 0; earlier < task; earlier++) {
            for (int file : jobs.outputs(earlier)) {
                if (!reads.contains(file)) {
                    inherited.put(ViewPaths.of(workflow.path(file)), output(file, new Version("", 1, 0755)));
                }
            }
        }
    }

    /** The nearest ones, which include all parents, in the order in which they count as having run. */
    private List<Integer> ancestors(int task) {
        boolean lists = jobs.listsFolders(task);
        long least = (long) workflow.parents(task).length + LEAST_ANCESTORS;
        long most = least + (lists ? leftForListers : leftForOthers);
        List<Integer> found = new ArrayList<>(List.of(task));
        Set<Integer> seen = new HashSet<>();
        incomplete.clear(task);
        for (int next = 0; next < found.size() && !incomplete.get(task); next++) {
            for (int parent : workflow.parents(found.get(next))) {
                if (seen.size() == most && !seen.contains(parent)) {
                    incomplete.set(task);
                    break;
                } else if (seen.add(parent)) {
                    found.add(parent);
                }
            }
        }
        long spent = Math.max(0, seen.size() - least);
        leftForListers -= lists ? spent : 0;
        leftForOthers -= lists ? 0 : spent;
        return seen.stream()
                .filter(ancestor -> !workflow.isBuiltin(ancestor))
                .sorted(jobs.order())
                .toList();
    }

    /** Why the job must fail, if names may matter to it and it listed a folder without having them all. */
    Optional<String> incompleteListing(int task, List<String> listed) {
        Optional<String> partial = partlyRead(task).stream()
                .map(workflow::path)
                .filter(directory -> jobs.listsFolders(task) && listed.contains(ViewPaths.of(directory)))
                .findFirst();
        if (partial.isPresent()) {
            return partial.map(
                    directory -> "it listed " + directory
                            + ", of which it gets only the files that it declares; declare that directory as an input of this job");
        }
        return listed.stream()
                .filter(folder ->
                        incomplete.get(task) && jobs.listsFolders(task) && (folder.isEmpty() || sources.isMade(folder)))
                .findFirst()
                .map(
                        folder -> "it listed " + (folder.isEmpty() ? "." : folder)
                                + "/, and too many jobs do so for each to be shown all that earlier ones made; have the command name its inputs");
    }

    /** Whether the job appended to a copy of the file that did not have another ancestor's lines. */
    private boolean lacksEarlierLines(int task, LayerEntry change, @Nullable LayerEntry before) {
        return change.getKind() == LayerEntry.Kind.APPENDED
                || (before != null
                        && before.getKind() != LayerEntry.Kind.DELETED
                        && before.getBytes() != change.getKeptBytes()
                        && jobs.writing(task, change) == Writing.APPENDS);
    }

    private LayerEntry output(int file, Version version) {
        String path = workflow.path(file);
        LayerEntry entry = LayerEntry.newBuilder()
                .setPath(ViewPaths.of(path))
                .setBytes(path.endsWith("/") ? 0 : version.bytes())
                .setMode(version.mode())
                .build();
        String reason = "job " + workflow.task(workflow.producer(file)).id() + DECLARE_IT;
        return path.endsWith("/")
                ? entry.toBuilder()
                        .setKind(LayerEntry.Kind.WITHHELD_DIRECTORY)
                        .setReason(reason)
                        .build()
                : withheld(entry, reason);
    }

    private LayerEntry byName(LayerEntry change, int writer) {
        return change.getKind() == LayerEntry.Kind.FILE
                ? withheld(
                        change,
                        "job " + workflow.task(writer).id()
                                + " writes beside its outputs; make this job depend on that one directly")
                : change;
    }

    /** An empty file needs no data, and so is the real thing. */
    private static LayerEntry withheld(LayerEntry file, String reason) {
        LayerEntry.Builder entry =
                LayerEntry.newBuilder().setPath(file.getPath()).setMode(file.getMode());
        return file.getBytes() == 0
                ? entry.setDigest(Layer.EMPTY.digest()).build()
                : entry.setKind(LayerEntry.Kind.WITHHELD_FILE)
                        .setBytes(file.getBytes())
                        .setReason(reason)
                        .build();
    }
}
