package dev.farflow.internal.union;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.listing.FolderSpellings;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.SiteOnlyFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The place of a {@link UnionFolder}. For {@code /home/me/study} that is {@code SCRATCH/root/home/me/study}, and each
 * directory on the way has links to the real one's other entries. So {@code ../lib} and the folder's name are right,
 * and removing one prefix from a text gives the real paths. Closing this deletes it all.
 */
public final class UnionPaths implements AutoCloseable {
    /** It has no punctuation, so that it can still be found after a workflow has changed a path's separators. */
    private static final String SCRATCH_PREFIX = "farflowunion";

    /** Programs that would notice our links, and that the tool therefore finds as scripts that correct for them. */
    private static final List<String> WRAPPED = List.of("find", "git");

    private static final Pattern OF_THE_LOGIN = Pattern.compile("HOME|TMPDIR|.*PATH");

    private final Path scratch;
    private final Path root;
    private final Path bin;
    private final Path home;
    private final List<Path> spellings;
    private final Pattern homeInText;

    /** What to replace in a text from the tool, in order. */
    private final Map<String, String> replacements = new LinkedHashMap<>();

    /** The union's path by way of a link that only {@code $PWD} names. Jobs' views would not know that spelling. */
    private final List<Pattern> shellSpellings;

    private UnionPaths(Path scratch, Path folder, List<Path> spellings) {
        this.scratch = scratch;
        this.spellings = spellings;
        root = scratch.resolve("root");
        bin = scratch.resolve("bin");
        home = spellings.get(0);
        shellSpellings = spellings.stream()
                .filter(path -> !path.equals(home) && !path.equals(folder))
                .map(path -> Pattern.compile(Pattern.quote(root.toString() + path) + "(?![\\w.+-])"))
                .toList();
        homeInText = Pattern.compile(spellings.stream()
                .map(path -> Pattern.quote(path.toString()))
                .collect(Collectors.joining("|", "(?<![\\w./-])(?:", ")(?![\\w.+-])")));
    }

    public static UnionPaths create(Path folder) throws IOException {
        UnionPaths paths = new UnionPaths(newScratch(), folder, spellingsOf(folder));
        try {
            paths.addParents();
            paths.addWrappers();
            paths.noteFinished(List.of());
            return paths;
        } catch (IOException e) {
            paths.close();
            throw e;
        }
    }

    /** The folder's real path, and then those through links by which the user knows it. */
    private static List<Path> spellingsOf(Path folder) throws IOException {
        List<Path> candidates = new ArrayList<>(FolderSpellings.of(folder));
        Path current = Path.of(System.getenv().getOrDefault("PWD", "/")).normalize();
        if (current.isAbsolute() && Files.exists(current) && Files.isSameFile(current, folder)) {
            candidates.add(current);
        }
        List<Path> spellings = new ArrayList<>();
        for (Path path : candidates) {
            if (spellings.stream().noneMatch(other -> other.startsWith(path) || path.startsWith(other))) {
                spellings.add(path);
            }
        }
        return spellings;
    }

    /** A directory whose path needs no quoting, on a mount that lets the folder's scripts run. */
    private static Path newScratch() throws IOException {
        for (String name : List.of(System.getProperty("java.io.tmpdir"), "/tmp", "/var/tmp", "/dev/shm")) {
            Path parent = Path.of(name);
            if (Files.isWritable(parent) && parent.toRealPath().toString().matches("[\\w./-]+")) {
                Path scratch = Files.createTempDirectory(parent.toRealPath(), SCRATCH_PREFIX);
                Path probe = Files.setAttribute(Files.createFile(scratch.resolve("probe")), "unix:mode", 0700);
                if (Files.isExecutable(probe)) {
                    return scratch;
                }
                Trees.delete(scratch);
            }
        }
        throw new IOException("no temporary folder lets programs run; set TMPDIR to one that does");
    }

    private void addParents() throws IOException {
        for (Path spelling : spellings) {
            Files.createDirectories(requireNonNull(inUnion(spelling).getParent()));
            if (!spelling.equals(home)) {
                Files.createSymbolicLink(inUnion(spelling), folder());
            }
        }
        Files.createDirectory(folder());
        for (Path spelling : spellings) {
            for (Path parent = spelling.getParent(); parent != null; parent = parent.getParent()) {
                if (Files.isReadable(parent)) {
                    linkEntriesOf(parent);
                }
            }
        }
    }

    private void linkEntriesOf(Path directory) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                if (!Files.exists(inUnion(entry), LinkOption.NOFOLLOW_LINKS)) {
                    link(inUnion(entry), entry);
                }
            }
        }
    }

    /** Links to a real file. The target starts with {@code /./}, by which the wrapper of find knows our links. */
    static void link(Path link, Path real) throws IOException {
        Files.createSymbolicLink(link, Path.of("/.").resolve(real.subpath(0, real.getNameCount())));
    }

    static boolean isOurLink(Path path) throws IOException {
        return Files.isSymbolicLink(path) && Files.readSymbolicLink(path).startsWith("/.");
    }

    private void addWrappers() throws IOException {
        Files.createDirectory(bin);
        for (String name : WRAPPED) {
            Optional<Path> program = Splitter.on(':')
                    .splitToStream(searchPath())
                    .map(directory -> Path.of(directory, name))
                    .filter(file -> file.isAbsolute() && Files.isRegularFile(file) && Files.isExecutable(file))
                    .findFirst();
            if (program.isPresent()) {
                Path wrapper = bin.resolve(name);
                Files.write(wrapper, Resources.toByteArray(Resources.getResource(UnionPaths.class, name + ".sh")));
                Files.setAttribute(wrapper, "unix:mode", 0700);
                Files.createSymbolicLink(
                        Files.createDirectories(scratch.resolve("real")).resolve(name), program.get());
                replacements.put(wrapper.toString(), program.get().toString());
            }
        }
        replacements.put(bin + ":", "");
        replacements.put(root + "/", "/");
        replacements.put(root.toString(), "/");
    }

    private static String searchPath() {
        return System.getenv().getOrDefault("PATH", "/usr/bin:/bin");
    }

    /** The workflow's folder, with links resolved. */
    Path home() {
        return home;
    }

    /** The folder in which the tool runs. */
    Path folder() {
        return inUnion(home);
    }

    /** The file from which Farflow's scripts learn which of the sites' files were fetched. */
    Path fetchedList() {
        return scratch.resolve("fetched");
    }

    /** Tells Farflow's scripts which outputs of this run's jobs the folder shows. */
    public void noteFinished(Collection<String> outputs) throws IOException {
        Files.writeString(scratch.resolve("finished"), String.join("\0", outputs));
    }

    boolean isScratch(Path path) {
        return path.equals(scratch);
    }

    /** A directory for the caller's own use, which is deleted with the rest. */
    public Path newDirectory(String name) throws IOException {
        return Files.createDirectory(scratch.resolve(name));
    }

    private Path inUnion(Path real) {
        return root.resolve(requireNonNull(real.getRoot()).relativize(real));
    }

    /** The text, with the folder's absolute path leading to the union. */
    String toUnion(String text) {
        return homeInText.matcher(text).replaceAll(Matcher.quoteReplacement(root.toString()) + "$0");
    }

    /** The same request for the union. Its warnings will have real paths. */
    public ListRequest toUnion(
            ListRequest request, SiteOnlyFiles siteFiles, Set<String> delivered, Consumer<String> warnings) {
        Map<String, String> environment = new HashMap<>();
        System.getenv().forEach((name, value) -> {
            if (!OF_THE_LOGIN.matcher(name).matches() && leadsToSiteFiles(name, value, siteFiles)) {
                environment.put(name, root + value);
            }
        });
        environment.put("PATH", bin + ":" + searchPath());
        environment.put("FARFLOW_UNION", scratch.toString());
        return new ListRequest(
                request.file(),
                request.targets().stream().map(this::toUnion).toList(),
                new LinkedHashMap<>(Maps.transformValues(request.params(), this::toUnion)),
                warning -> warnings.accept(toReal(warning)),
                delivered,
                folder(),
                environment,
                request.largestNode());
    }

    private boolean leadsToSiteFiles(String variable, String value, SiteOnlyFiles siteFiles) {
        if (!value.startsWith("/")) {
            return false;
        }
        Path path = Path.of(value).normalize();
        return spellings.stream()
                .anyMatch(folder -> path.equals(folder)
                        || (variable.equals("PWD") && folder.startsWith(path))
                        || (path.startsWith(folder)
                                && siteFiles.hasAtOrBelow(
                                        folder.relativize(path).toString())));
    }

    /** The text as it would be if the tool had run in the workflow's folder. */
    public String toReal(String text) {
        String real = text;
        if (text.contains(SCRATCH_PREFIX)) {
            for (Pattern spelling : shellSpellings) {
                real = spelling.matcher(real).replaceAll(Matcher.quoteReplacement(home.toString()));
            }
            for (Map.Entry<String, String> replacement : replacements.entrySet()) {
                real = real.replace(replacement.getKey(), replacement.getValue());
            }
        }
        return real;
    }

    /** The jobs with real paths. It refuses a text in which the union's path has been changed beyond recognition. */
    public JobList toReal(JobList listed, Location file) {
        String mark = scratch.getFileName().toString();
        return listed.mapTexts(text -> {
            String real = toReal(text);
            if (real.contains(mark)) {
                throw new BadInputException(
                        file,
                        "a job holds an altered form of the folder's absolute path, which cannot be carried over when"
                                + " sites have data; use the path as it is, or a relative one");
            }
            return real;
        });
    }

    @Override
    public void close() {
        Trees.tidyAway(scratch);
    }
}
