package dev.farflow.internal.format;

import com.google.common.base.CharMatcher;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Uris;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A {@code foreach} pattern such as {@code texts/$name.txt}: it makes a task for each matching path, and captures
 * names.
 */
final class CapturePattern implements Foreach {
    /** A limit on backtracking, which can take exponential time. An unambiguous name needs far fewer steps. */
    private static final int MAX_STEPS = 100_000;

    private final PathTemplate template;
    private final String pattern;
    private final String[] literals;
    private final List<String> holes;
    private final List<String> names;

    /** Every name in the template that is not a parameter becomes a capture. */
    CapturePattern(PathTemplate template, Map<String, String> params) {
        this(
                template,
                template.path(params),
                template.gaps().stream().filter(gap -> !params.containsKey(gap)).toList());
    }

    private CapturePattern(PathTemplate template, String pattern, List<String> holes) {
        this.template = template;
        this.pattern = pattern;
        this.holes = holes;
        literals = pattern.split(String.valueOf(PathText.HOLE), -1);
        names = holes.stream()
                .filter(hole -> !hole.equals(PathTemplate.STAR))
                .distinct()
                .toList();
    }

    /** Reads and checks the value of {@code foreach}. */
    static CapturePattern read(Value source, Map<String, String> params, Home home) {
        PathTemplate template = PathTemplate.parse(source).asInput(params, home);
        CapturePattern foreach = new CapturePattern(template, params);
        if (Uris.isWeb(foreach.pattern)) {
            throw source.error(
                    "the foreach pattern " + template + " needs a listing, but http and https cannot list files;"
                            + " give the values, as in foreach: {name: [a, b]}");
        }
        foreach.names.forEach(name -> VariableNames.forShell(name, source));
        if (foreach.names.isEmpty()) {
            throw source.error("the foreach pattern " + template
                    + " captures nothing; give it a name that is not a parameter, as in texts/$name.txt");
        }
        if (foreach.holes.size() > MAX_NAMES) {
            throw source.error("a foreach pattern may have at most " + MAX_NAMES + " captures and wildcards");
        }
        return foreach;
    }

    @Override
    public Optional<CapturePattern> range() {
        return Optional.of(this);
    }

    @Override
    public List<String> names() {
        return names;
    }

    /** The pattern with a wildcard for each capture and star. It matches every path that this does, and some more. */
    String pattern() {
        return pattern;
    }

    PathTemplate template() {
        return template;
    }

    /**
     * The captured values for a path. Returns no list if it does not match, one if it does, and two if it is ambiguous.
     */
    List<List<String>> captures(String path) {
        Search search = new Search(path);
        search.from(0, 0);
        return search.captures;
    }

    /** The values that any match in this directory would have. */
    Map<String, String> capturesIn(String directory) {
        int end = 0;
        for (int start = 0; start < directory.length(); start = PathText.endOfName(directory, start)) {
            end = PathText.endOfName(pattern, end);
        }
        String head = pattern.substring(0, end);
        CapturePattern part = new CapturePattern(
                template, head, holes.subList(0, CharMatcher.is(PathText.HOLE).countIn(head)));
        List<List<String>> found = part.captures(directory);
        return found.size() == 1 ? new Bindings(Map.of(), part.names, found.get(0)) : Map.of();
    }

    BadInputException ambiguity(String path) {
        List<String> ways = new ArrayList<>();
        for (List<String> values : captures(path)) {
            ways.add(new Bindings(Map.of(), names, values).toString());
        }
        return template.error("the match of " + path + " by " + template + " is ambiguous: it could give "
                + String.join(" or ", ways) + "; rename the file, or make the pattern stricter");
    }

    private final class Search {
        private final String path;
        private final String[] values = new String[names.size()];
        private final List<List<String>> captures = new ArrayList<>(2);
        private int steps;

        Search(String path) {
            this.path = path;
        }

        /** Matches {@code literals[literal]} at the position, and then the rest of the pattern. */
        void from(int literal, int position) {
            if (++steps > MAX_STEPS) {
                throw template.error(template + " can split " + path + " in too many ways; make the pattern stricter");
            }
            if (!path.startsWith(literals[literal], position)) {
                return;
            }
            int end = position + literals[literal].length();
            if (literal < holes.size()) {
                fillHole(literal, end);
            } else if (end == path.length() && !captures.contains(Arrays.asList(values))) {
                captures.add(List.of(values));
            }
        }

        private void fillHole(int hole, int start) {
            if (path.startsWith(".", start) && (start == 0 || path.charAt(start - 1) == '/')) {
                return;
            }
            int name = names.indexOf(holes.get(hole));
            if (name >= 0 && holes.indexOf(holes.get(hole)) < hole) {
                if (path.startsWith(values[name], start)) {
                    from(hole + 1, start + values[name].length());
                }
                return;
            }
            int slash = path.indexOf('/', start);
            int limit = slash < 0 ? path.length() : slash;
            for (int end = name < 0 ? start : start + 1; end <= limit && captures.size() < 2; end++) {
                if (path.startsWith(literals[hole + 1], end)) {
                    if (name >= 0) {
                        values[name] = path.substring(start, end);
                    }
                    from(hole + 1, end);
                }
            }
        }
    }
}
