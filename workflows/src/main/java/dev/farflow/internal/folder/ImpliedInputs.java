package dev.farflow.internal.folder;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.farflow.internal.workflow.FolderView;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.ShellText;
import dev.farflow.internal.workflow.ToolRules;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the files that a job's command names but does not declare, and that would exist if its own tool ran it: the
 * output of an ancestor or an earlier job, another job's input, a site's file, or a file above the workflow's folder.
 */
final class ImpliedInputs {
    /** Files to stage for a job, and the earlier tasks whose side files it needs. */
    record Needs(Set<String> files, Set<Integer> tasks) {}

    /**
     * After this many glob matches, jobs of multi-job rules get no more as inputs, or edges could grow quadratically.
     */
    private static final long MOST_MATCHES = 2_000_000;

    private final Workflow workflow;
    private final Set<Integer> listers;
    private final FilesAbove above;
    private final Multiset<String> kinds = HashMultiset.create();

    /** The jobs seen so far that no other job waits for. */
    private final Set<Integer> lastJobs = new LinkedHashSet<>();

    private final IdentityHashMap<Scripts.Script, List<String>> fileWordsByScript = new IdentityHashMap<>();
    private long matched;
    private final ToolRules rules;

    /**
     * The files that a view does not hold, by their paths without a trailing slash. Those numbered from the workflow's
     * file count up are in {@link #undeclared}.
     */
    private final NavigableMap<String, Integer> files = new TreeMap<>();

    /** The sites' files that no job declares. */
    private final List<Map.Entry<String, InputFile>> undeclared = new ArrayList<>();

    /** The directory outputs whose files travel alone. */
    private final Set<String> unpacked = new HashSet<>();

    private final List<Integer> madeDirectories = new ArrayList<>();
    private final Map<String, List<Integer>> matches = new HashMap<>();

    /** For each undeclared file, the jobs seen so far that wrote or appended its current content. */
    private final Map<String, List<Integer>> writers = new HashMap<>();

    /** {@code atSites} has the files that only the sites have. */
    ImpliedInputs(Workflow workflow, ToolRules rules, FolderView view, Map<String, InputFile> atSites) {
        listers = view.listers();
        above = new FilesAbove(workflow.folder());
        for (int task = 0; task < workflow.taskCount(); task++) {
            kinds.add(workflow.task(task).kind());
        }
        this.workflow = workflow;
        this.rules = rules;
        for (int file = 0; file < workflow.fileCount(); file++) {
            String path = workflow.path(file);
            if (workflow.producer(file) != Workflow.NO_TASK && workflow.isBuiltin(workflow.producer(file))) {
                workflow.unpackedFrom(file)
                        .ifPresent(directory -> unpacked.add(FolderPaths.withoutSlash(workflow.path(directory))));
                continue;
            }
            if (path.endsWith("/") && workflow.producer(file) != Workflow.NO_TASK) {
                madeDirectories.add(file);
            }
            if (workflow.producer(file) != Workflow.NO_TASK
                    || (!view.inputs().contains(path)
                            && !workflow.isAbsoluteInput(file)
                            && !workflow.isUri(file)
                            && workflow.input(file).bytes() <= ShippingBudget.MOST_FILE_BYTES)) {
                files.put(FolderPaths.withoutSlash(path), file);
            }
        }
        atSites.forEach((path, file) -> {
            if (file.bytes() <= ShippingBudget.MOST_FILE_BYTES
                    && workflow.findFile(path).isEmpty()
                    && !rules.siteFiles().ambiguous().contains(path)
                    && FolderPaths.andParents(path).noneMatch(Secrets::hasASecretName)) {
                files.put(path, workflow.fileCount() + undeclared.size());
                undeclared.add(Map.entry(path, file));
            }
        });
    }

    /** Finds what one task needs. Call it for every task, in order. */
    Needs of(int task, JobText text) throws IOException {
        CommandText command = text.command();
        Needs needs = new Needs(new LinkedHashSet<>(), new LinkedHashSet<>());
        Set<String> declared =
                Arrays.stream(workflow.reads(task)).mapToObj(workflow::path).collect(Collectors.toSet());
        for (String word : command.named()) {
            if (!command.overwritten().contains(word)) {
                needs.tasks().addAll(writers.getOrDefault(word, List.of()));
            }
            if (word.startsWith("../")) {
                needs.files().addAll(above.namedBy(word, workflow.task(task), declared));
            }
        }
        for (Scripts.Script script : text.scripts()) {
            for (String word : fileWords(script)) {
                if (word.startsWith("../")) {
                    needs.files().addAll(above.namedBy(word, workflow.task(task), declared));
                }
            }
        }
        Supplier<BitSet> ancestors = Suppliers.memoize(() -> workflow.ancestors(task));
        List<Map.Entry<String, InputFile>> atSites = new ArrayList<>();
        for (int file : named(task, text)) {
            if (isUndeclared(file)) {
                atSites.add(undeclared.get(file - workflow.fileCount()));
                continue;
            }
            int producer = workflow.producer(file);
            if (!declared.contains(workflow.path(file))
                    && !isDeletedBefore(file, ancestors)
                    && (producer == Workflow.NO_TASK
                            || (rules.serial()
                                    ? producer < task
                                    : ancestors.get().get(producer)))) {
                needs.files().add(workflow.path(file));
            }
        }
        addSiteFiles(atSites, command, declared, needs.files());
        if (rules.serial()) {
            // Waiting for all earlier jobs gives it their side files. That would serialise a rule with many jobs.
            if (listers.contains(task) && isAlone(task)) {
                needs.tasks().addAll(lastJobs);
            }
            Arrays.stream(workflow.parents(task)).forEach(lastJobs::remove);
            needs.tasks().forEach(lastJobs::remove);
            lastJobs.add(task);
            noteWrites(task, command);
        }
        return needs;
    }

    /** Adds those of the sites' files that the job neither writes nor gets with a directory, if they are not too much. */
    private static void addSiteFiles(
            List<Map.Entry<String, InputFile>> named, CommandText command, Set<String> declared, Set<String> needed) {
        long bytes = 0;
        for (Map.Entry<String, InputFile> file : named) {
            String path = file.getKey();
            if (!command.overwritten().contains(path)
                    && !command.appended().contains(path)
                    && bytes + file.getValue().bytes() <= ShippingBudget.MOST_UNDECLARED_BYTES
                    && FolderPaths.andParents(path)
                            .noneMatch(at -> declared.contains(at + "/") || needed.contains(at + "/"))) {
                bytes += file.getValue().bytes();
                needed.add(path);
            }
        }
    }

    /** Whether the file is a temporary one whose readers all come before the job, so that its tool would have deleted it. */
    private boolean isDeletedBefore(int file, Supplier<BitSet> ancestors) {
        return rules.temporary().contains(workflow.path(file))
                && Arrays.stream(workflow.readers(file)).allMatch(ancestors.get()::get);
    }

    private boolean isUndeclared(int file) {
        return file >= workflow.fileCount();
    }

    private boolean isAlone(int task) {
        return kinds.count(workflow.task(task).kind()) == 1;
    }

    /** The script's words that name a workflow file or a path above the folder. Cached, since jobs share scripts. */
    private List<String> fileWords(Scripts.Script script) {
        return fileWordsByScript.computeIfAbsent(
                script,
                unused -> script.paths().stream()
                        .filter(word -> word.startsWith("../") || files.containsKey(word))
                        .toList());
    }

    private Set<Integer> named(int task, JobText text) {
        CommandText command = text.command();
        Set<Integer> named = new LinkedHashSet<>();
        Set<String> members = Arrays.stream(workflow.reads(task))
                .filter(file -> workflow.unpackedFrom(file).isPresent())
                .mapToObj(file -> FolderPaths.withoutSlash(workflow.path(file)))
                .collect(Collectors.toSet());
        // A job that names more of a directory than its own files of it gets the whole.
        Stream.concat(
                        command.named().stream()
                                .filter(word -> FolderPaths.andParents(word).noneMatch(members::contains)),
                        command.globs().stream()
                                .filter(glob -> FolderPaths.andParents(glob).noneMatch(members::contains))
                                .flatMap(FolderPaths::andParents)
                                .filter(unpacked::contains))
                .flatMap(FolderPaths::andParents)
                .filter(files::containsKey)
                .forEach(path -> named.add(files.get(path)));
        for (String glob : command.globs()) {
            List<Integer> found = matches.computeIfAbsent(glob, this::match);
            matched += found.size();
            if (matched <= MOST_MATCHES || isAlone(task)) {
                named.addAll(found);
            }
        }
        for (Scripts.Script script : text.scripts()) {
            // A script may name files for other jobs too, so outputs of this job's own rule are ignored.
            fileWords(script).stream()
                    .map(files::get)
                    .filter(file -> file != null && !isMadeByItsKind(file, task))
                    .forEach(named::add);
            if (isAlone(task)) {
                script.globs().forEach(glob -> named.addAll(matches.computeIfAbsent(glob, this::match)));
            }
        }
        boolean walks = CommandText.walksFolders(text.text());
        if (walks) {
            // A view has only the names of other jobs' directory outputs, but a command such as find enters them.
            madeDirectories.stream()
                    .filter(file -> command.named().contains(".")
                            || FolderPaths.andParents(workflow.path(file)).anyMatch(command.named()::contains))
                    .forEach(named::add);
        }
        if (isAlone(task)) {
            // A job needs all of a folder that it names, as in "multiqc logs", unless it only writes there.
            command.named().stream()
                    .filter(word -> !files.subMap(word + '/', word + '0').isEmpty())
                    .filter(word -> walks
                            || workflow.task(task).outputs().stream()
                                    .noneMatch(output -> output.startsWith(word + '/')))
                    .filter(word -> !ShellText.makesDirectory(text.text(), word))
                    .forEach(word ->
                            named.addAll(files.subMap(word + '/', word + '0').values()));
        }
        return named;
    }

    private boolean isMadeByItsKind(int file, int task) {
        int producer = isUndeclared(file) ? Workflow.NO_TASK : workflow.producer(file);
        return producer != Workflow.NO_TASK
                && workflow.task(producer).kind().equals(workflow.task(task).kind());
    }

    private void noteWrites(int task, CommandText command) {
        command.overwritten().forEach(writers::remove);
        Stream.concat(command.overwritten().stream(), command.appended().stream())
                .filter(path -> isUndeclared(files.getOrDefault(path, workflow.fileCount()))
                        && !path.startsWith("/")
                        && !path.contains("$"))
                .forEach(path -> writers.computeIfAbsent(path, unused -> new ArrayList<>())
                        .add(task));
    }

    private List<Integer> match(String glob) {
        String prefix = glob.replaceFirst("(?s)[*?].*", "");
        Pattern pattern = CommandText.globPattern(glob);
        return files.subMap(prefix, prefix + Character.MAX_VALUE).entrySet().stream()
                .filter(file -> pattern.matcher(file.getKey()).matches())
                .map(Map.Entry::getValue)
                .toList();
    }
}
