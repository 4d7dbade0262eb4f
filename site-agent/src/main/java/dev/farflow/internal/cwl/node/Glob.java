package dev.farflow.internal.cwl.node;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CaseFormat;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import dev.farflow.internal.cwl.value.CwlException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;

/** Matches paths as POSIX's {@code glob} does. Java's own matcher differs: it has braces, and its star matches a leading dot. */
final class Glob {
    private static final Pattern TOKEN =
            Pattern.compile("(?s)\\\\(?<escaped>.)|\\[(?<not>[!^])?+(?<set>]?+(?:\\[:\\w+:]|[^]])*+)]|.");
    private static final Pattern IN_SET = Pattern.compile("(?s)\\[:(\\w+):]|.");
    private static final CharMatcher SPECIAL = CharMatcher.anyOf("*?[\\");

    private Glob() {}

    /** What exists and matches, sorted. The pattern may be absolute, but must stay inside the directory. */
    static List<Path> matches(Path directory, String pattern) throws IOException {
        String relative = (pattern + "/").startsWith(directory + "/")
                ? "./" + pattern.substring(directory.toString().length())
                : pattern;
        if (!directory.resolve(relative).normalize().startsWith(directory)) {
            throw new CwlException("the glob " + pattern + " leads out of the output directory");
        }
        List<Path> found = pattern.isEmpty() ? List.of() : List.of(directory);
        for (String segment : Splitter.on('/').omitEmptyStrings().split(relative)) {
            List<Path> next = new ArrayList<>();
            for (Path parent : found) {
                next.addAll(children(parent, segment));
            }
            found = next;
        }
        return found.stream()
                .filter(path -> pattern.endsWith("/") ? Files.isDirectory(path) : Files.exists(path))
                .map(Path::normalize)
                .sorted()
                .toList();
    }

    private static List<Path> children(Path parent, String segment) throws IOException {
        if (SPECIAL.matchesNoneOf(segment)) {
            return List.of(parent.resolve(segment));
        } else if (!Files.isDirectory(parent)) {
            return List.of();
        }
        Pattern name = compile(segment);
        return MoreFiles.listFiles(parent).stream()
                .filter(child -> name.matcher(child.getFileName().toString()).matches())
                .toList();
    }

    private static Pattern compile(String segment) {
        StringBuilder regex = new StringBuilder(segment.startsWith(".") ? "" : "(?!\\.)");
        Matcher token = TOKEN.matcher(segment);
        while (token.find()) {
            if (token.group("set") != null) {
                regex.append(token.group("not") == null ? "[" : "[^")
                        .append(set(token.group("set")))
                        .append(']');
            } else if (token.group().equals("*") || token.group().equals("?")) {
                regex.append(token.group().equals("*") ? ".*" : ".");
            } else {
                regex.append(Pattern.quote(requireNonNullElse(token.group("escaped"), token.group())));
            }
        }
        try {
            return Pattern.compile(regex.toString(), Pattern.DOTALL);
        } catch (PatternSyntaxException e) {
            throw new CwlException("the glob " + segment + " has a set of characters that is not valid");
        }
    }

    private static String set(String members) {
        return IN_SET.matcher(members)
                .results()
                .map(member -> member.group(1) != null
                        ? "\\p{"
                                + CaseFormat.LOWER_CAMEL
                                        .to(CaseFormat.UPPER_CAMEL, member.group(1))
                                        .replace("Xd", "XD") + "}"
                        : member.group().equals("-")
                                ? "-"
                                : "\\x{%x}".formatted(member.group().codePointAt(0)))
                .collect(Collectors.joining());
    }
}
