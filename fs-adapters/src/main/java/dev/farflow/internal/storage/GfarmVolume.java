package dev.farflow.internal.storage;

import com.google.common.base.Splitter;
import dev.farflow.internal.content.TreeEntry;
import dev.farflow.internal.content.TreeEntry.Kind;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One Gfarm file system. Some of its programs take a path as a pattern, and others take it literally. */
final class GfarmVolume implements Volume {
    private static final Pattern STAT = Pattern.compile("""
            File: "(?<url>.*)"
             *Size: (?<bytes>\\d+) +Filetype: (?<type>.*)
             *Mode: \\((?<mode>[0-7]+)\\).*
             *Inode: (?<inode>\\d+) +Gen: (?<generation>\\d+).*
            (?:.*\\n)*?Modify: (?<day>\\S+) (?<time>\\S+)""", Pattern.UNIX_LINES);
    private static final Pattern NUMBERED_NAME = Pattern.compile("(?s) *\\d+ (.+)");
    private static final Splitter LINES = Splitter.on('\n').omitEmptyStrings();

    private final GfarmPrograms programs;
    private final String system;

    GfarmVolume(GfarmPrograms programs, String system) {
        this.programs = programs;
        this.system = system;
    }

    private String url(String path) throws IOException {
        if (path.contains("\n")) {
            throw lineBreakIn(path);
        }
        return system + path;
    }

    private String pattern(String path) throws IOException {
        return system + url(path).substring(system.length()).replaceAll("[*?\\[\\\\]", "\\\\$0");
    }

    private IOException lineBreakIn(String path) {
        return new FileSystemException(
                system + path, null, "Gfarm's programs cannot list a name with a line break; rename it");
    }

    @Override
    public Map<String, Inode> stat(List<String> paths) throws IOException {
        List<String> urls = new ArrayList<>();
        for (String path : paths) {
            urls.add(url(path));
        }
        Map<String, Inode> found = new HashMap<>();
        for (Matcher stat = STAT.matcher(programs.runOn(urls, "gfstat", "-l")); stat.find(); ) {
            String path = stat.group("url").substring(system.length());
            Kind kind = switch (stat.group("type").strip()) {
                case "directory" -> Kind.DIRECTORY;
                case "symbolic link" -> Kind.LINK;
                default -> Kind.FILE;
            };
            Instant modified = Instant.parse(stat.group("day") + "T" + stat.group("time") + "Z");
            found.put(
                    path,
                    new Inode(
                            path,
                            kind,
                            Integer.parseInt(stat.group("mode"), 8) & 0777,
                            Long.parseLong(stat.group("bytes")),
                            TimeUnit.SECONDS.toNanos(modified.getEpochSecond()) + modified.getNano(),
                            kind == Kind.LINK ? targetOf(path) : "",
                            stat.group("inode") + "." + stat.group("generation")));
        }
        return found;
    }

    private String targetOf(String link) throws IOException {
        String line = programs.run("gfls", "-ld", pattern(link));
        String lead = url(link) + " -> ";
        if (!line.contains(lead)) {
            throw new FileSystemException(url(link), null, "gfls does not say where this link points");
        }
        return line.substring(line.indexOf(lead) + lead.length(), line.length() - 1);
    }

    @Override
    public List<Inode> children(String directory) throws IOException {
        List<String> paths = new ArrayList<>();
        // The inode numbers show where each name begins.
        for (String line : LINES.split(programs.run("gfls", "-1Ai", pattern(directory)))) {
            Matcher entry = NUMBERED_NAME.matcher(line);
            if (!entry.matches()) {
                throw lineBreakIn(directory);
            }
            paths.add(Inode.child(directory, entry.group(1)));
        }
        return List.copyOf(stat(paths).values());
    }

    @Override
    public Map<String, Map<String, Long>> replicas(List<Inode> files) throws IOException {
        if (files.isEmpty()) {
            return Map.of();
        }
        Map<String, Inode> byHeading = new HashMap<>();
        List<String> patterns = new ArrayList<>();
        for (Inode file : files) {
            byHeading.put(url(file.path()) + ":", file);
            patterns.add(pattern(file.path()));
        }
        Map<String, Map<String, Long>> replicas = new HashMap<>();
        Inode file = null;
        // A call with a single path would print no heading, so each call also gets the first.
        for (String line : LINES.split(programs.runOn(patterns, "gfwhere", "-l", patterns.get(0)))) {
            if (!line.startsWith("\t")) {
                file = byHeading.get(line);
            } else if (file != null && !line.isBlank()) {
                replicas.computeIfAbsent(file.path(), path -> new HashMap<>()).put(line.strip(), file.bytes());
            }
        }
        return replicas;
    }

    @Override
    public @Nullable String locate(String host) throws IOException {
        String liveNodes = programs.run("gfsched", "-M", "-P", url("/"));
        return HostNames.match(host, LINES.splitToList(liveNodes)).orElse(null);
    }

    @Override
    public void read(String file, Path to) throws IOException {
        programs.runInto(to, "gfexport", url(file));
    }

    @Override
    public void write(Path from, String file, @Nullable String location) throws IOException {
        String source = from.toRealPath().toString();
        if (location == null) {
            programs.run("gfreg", source, url(file));
        } else {
            // Left to itself, Gfarm avoids a busy node, even the one that writes.
            programs.run("gfreg", "-h", location, source, url(file));
        }
    }

    @Override
    public void makeDirectory(String path) throws IOException {
        programs.run("gfmkdir", url(path));
        programs.run("gfchmod", "700", pattern(path));
    }

    @Override
    public void makeLink(String path, String target) throws IOException {
        programs.run("gfln", "-s", "--", target, url(path));
    }

    @Override
    public void setAttributes(Map<String, TreeEntry> entries) throws IOException {
        Map<Integer, List<String>> byMode = new HashMap<>();
        for (Map.Entry<String, TreeEntry> entry : entries.entrySet()) {
            byMode.computeIfAbsent(entry.getValue().mode(), mode -> new ArrayList<>())
                    .add(pattern(entry.getKey()));
        }
        for (Map.Entry<Integer, List<String>> mode : byMode.entrySet()) {
            programs.runOn(mode.getValue(), "gfchmod", Integer.toOctalString(mode.getKey()));
        }
    }

    @Override
    public void rename(String from, String to) throws IOException {
        programs.run("gfmv", "-f", pattern(from), url(to));
    }

    @Override
    public void erase(String path) throws IOException {
        if (kindAt(path) != null) {
            programs.run("gfrm", "-r", pattern(path));
        }
    }
}
