package dev.farflow.internal.cwl.node;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.base.CharMatcher;
import com.google.common.io.MoreFiles;
import com.google.gson.JsonElement;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.cwl.value.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The inputs in a task's folder, and the directories that its tool is given. An input under the site's data is mounted
 * only for the command, so the path that the tool sees is not always one at which the agent can read it.
 */
public final class StagedFiles implements Link.Context {
    private static final int MOST_LINKS = 40;

    /** Where an output's content really is. An input's must be copied, and the task's own may be moved. */
    record Origin(Path path, boolean isInput) {}

    private final Path folder;

    /** Where each input is, by its path or URI without a closing slash. */
    private final Map<String, Path> places = new HashMap<>();

    private final Map<String, String> portPlaces = new HashMap<>();

    /** By each path that leads to an input, where it can be read. */
    private final Map<Path, Path> contents = new HashMap<>();

    public StagedFiles(Path folder) {
        this.folder = folder;
    }

    /** Adds an input, given its place in the folder and, if it is read in place, its path under the site's data. */
    public void add(String path, String place, @Nullable Path original) throws IOException {
        Path staged = folder.resolve(place).normalize();
        contents.put(staged, original == null ? staged : original);
        if (original != null) {
            contents.put(original, original);
            contents.put(original.toRealPath(), original);
        }
        places.put(CharMatcher.is('/').trimTrailingFrom(path), staged);
    }

    /** The name in the folder for a port's value or directory. With its own path, it would cost several directories. */
    public String placeOfPort(String path) {
        return portPlaces.computeIfAbsent(
                path, unused -> Job.PREFIX + portPlaces.size() + (path.endsWith("/") ? "/" : ""));
    }

    Path valueFile(Link.Port port) {
        return folder.resolve(placeOfPort(port.valuePath()));
    }

    Path directory(Link.Port port) {
        return folder.resolve(placeOfPort(port.filesPath()));
    }

    public Path outdir() {
        return folder.resolve(Job.PREFIX + "out");
    }

    public Path tmpdir() {
        return folder.resolve(Job.PREFIX + "tmp");
    }

    /** For inputs that need another name or other neighbours than they have. */
    Path stagingFolder() {
        return folder.resolve(Job.PREFIX + "in");
    }

    Path exitCodeFile() {
        return folder.resolve(Job.PREFIX + "exit");
    }

    /** Where the tool sees what has this location. */
    Path visible(String location) {
        String path = Locations.path(location);
        if (path.startsWith("/")) {
            return Path.of(path).normalize();
        }
        for (String input = path; !input.isEmpty(); input = input.substring(0, Math.max(0, input.lastIndexOf('/')))) {
            Path staged = places.get(input);
            if (staged != null) {
                return Path.of(staged + path.substring(input.length())).normalize();
            }
        }
        throw new CwlException(path + " is not among the step's inputs");
    }

    @Override
    public Path pathOf(String location) {
        try {
            return originOf(visible(location)).path();
        } catch (IOException e) {
            throw new CwlException("cannot read " + Trees.describe(e));
        }
    }

    @Override
    public JsonElement valueOf(Link.Port port) {
        return Json.read(valueFile(port));
    }

    /** Follows links, and refuses one that leads to anything but an input or a file of the task's own. */
    Origin originOf(Path start) throws IOException {
        Path path = start;
        for (int links = 0; links < MOST_LINKS; links++) {
            Optional<Path> input = asInput(path);
            if (input.isEmpty() && path.getParent() != null) {
                Path parent = path.getParent();
                // Following the links costs a system call for each part of the path.
                path = (parent.equals(outdir()) && !Files.isSymbolicLink(parent) ? parent : parent.toRealPath())
                        .resolve(path.getFileName())
                        .normalize();
                input = asInput(path);
            }
            if (input.isPresent()) {
                return new Origin(input.get().toRealPath(), true);
            } else if (Files.isSymbolicLink(path)) {
                path = path.resolveSibling(Files.readSymbolicLink(path));
            } else if (Stream.of(outdir(), tmpdir(), stagingFolder()).anyMatch(path::startsWith)) {
                return new Origin(path, false);
            } else {
                throw new CwlException(start.getFileName() + " leads to " + path
                        + ", which is neither an input nor in the output directory");
            }
        }
        throw new CwlException("the links at " + start.getFileName() + " lead round in a circle");
    }

    private Optional<Path> asInput(Path path) {
        Path plain = path.normalize();
        for (Path above = plain; above != null; above = above.getParent()) {
            Path content = contents.get(above);
            if (content != null) {
                return Optional.of(content.resolve(above.relativize(plain)));
            }
        }
        return Optional.empty();
    }

    /** Copies a file or directory, with the content of each link in place of the link. */
    void copy(Path from, Path to) throws IOException {
        copy(from, to, new HashSet<>());
    }

    private void copy(Path from, Path to, Set<Path> open) throws IOException {
        Origin origin = originOf(from);
        if (origin.isInput()) {
            Trees.copy(origin.path(), to);
        } else if (!Files.isDirectory(origin.path())) {
            Files.copy(origin.path(), to);
        } else if (open.add(origin.path())) {
            Files.createDirectory(to);
            for (Path child : MoreFiles.listFiles(origin.path())) {
                if (Files.exists(child)) {
                    copy(child, to.resolve(child.getFileName()), open);
                } else {
                    Files.copy(child, to.resolve(child.getFileName()), NOFOLLOW_LINKS);
                }
            }
            open.remove(origin.path());
        } else {
            throw new CwlException("the link " + from.getFileName() + " leads back to a directory above it");
        }
    }
}
