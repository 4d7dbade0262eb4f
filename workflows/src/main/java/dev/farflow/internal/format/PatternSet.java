package dev.farflow.internal.format;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Matches many path patterns at once. They form a trie with a level for each name in a path, so patterns with a common
 * prefix share one directory listing, and a directory that no pattern leads to is never listed.
 */
final class PatternSet {
    private static final class Branch {
        private Map<String, Branch> exact = Map.of();
        private Map<String, Branch> wild = Map.of();
        private @Nullable NamePatterns<Branch> index;
        private @Nullable String pattern;

        Branch grow(String name) {
            if (PathText.isPattern(name)) {
                wild = wild.isEmpty() ? new HashMap<>(2) : wild;
                return wild.computeIfAbsent(name, unused -> new Branch());
            }
            exact = exact.isEmpty() ? new HashMap<>(2) : exact;
            return exact.computeIfAbsent(name, unused -> new Branch());
        }

        void addChildrenTo(Collection<Branch> branches) {
            branches.addAll(exact.values());
            branches.addAll(wild.values());
        }

        void followExact(String name, Consumer<Branch> next) {
            Branch branch = exact.get(name);
            if (branch != null) {
                next.accept(branch);
            }
        }

        void followWild(String name, Consumer<Branch> next) {
            if (!wild.isEmpty()) {
                if (index == null) {
                    index = new NamePatterns<>(wild);
                }
                index.match(name, next);
            }
        }
    }

    /** A trie node, and the path that has matched up to it. Walks use a stack of these, since paths can be deep. */
    private record Step(Branch branch, String reached) {}

    private final Branch root = new Branch();

    /** Each pattern must be normalised. Only one with a {@link PathText#HOLE} is of use in a {@link #walk}. */
    PatternSet(Collection<String> patterns) {
        for (String pattern : patterns) {
            Branch branch = root;
            for (int start = 0; start < pattern.length(); start = PathText.endOfName(pattern, start)) {
                branch = branch.grow(pattern.substring(start, PathText.endOfName(pattern, start)));
            }
            branch.pattern = pattern;
        }
    }

    /** Reports each pattern that matches the path. */
    void match(String path, Consumer<String> matched) {
        for (Branch branch : follow(path)) {
            if (branch.pattern != null) {
                matched.accept(branch.pattern);
            }
        }
    }

    /** Reports each pattern that could match a path inside the directory. */
    void matchInside(String directory, Consumer<String> matched) {
        Deque<Branch> below = new ArrayDeque<>();
        follow(directory).forEach(branch -> branch.addChildrenTo(below));
        for (Branch branch = below.poll(); branch != null; branch = below.poll()) {
            if (branch.pattern != null) {
                matched.accept(branch.pattern);
            }
            branch.addChildrenTo(below);
        }
    }

    private List<Branch> follow(String path) {
        List<Branch> branches = List.of(root);
        for (int start = 0; start < path.length() && !branches.isEmpty(); start = PathText.endOfName(path, start)) {
            String name = path.substring(start, PathText.endOfName(path, start));
            List<Branch> next = new ArrayList<>(2);
            for (Branch branch : branches) {
                branch.followExact(name, next::add);
                branch.followWild(name, next::add);
            }
            branches = next;
        }
        return branches;
    }

    /** Reports each pair of a pattern and a path that matches it, using {@code list} to read directories. */
    void walk(Function<String, Collection<String>> list, BiConsumer<String, String> matched) {
        Deque<Step> beforeWildcards = new ArrayDeque<>(List.of(new Step(root, "")));
        Deque<Step> found = new ArrayDeque<>();
        // Directories before the first wildcard are not listed, since they may be huge, unreadable or "..".
        while (!beforeWildcards.isEmpty()) {
            Step step = beforeWildcards.pop();
            step.branch().exact.forEach((name, next) -> beforeWildcards.push(new Step(next, step.reached() + name)));
            if (!step.branch().wild.isEmpty()) {
                for (String name : list.apply(step.reached())) {
                    step.branch().followWild(name, next -> found.push(new Step(next, step.reached() + name)));
                }
            }
        }
        while (!found.isEmpty()) {
            Step step = found.pop();
            Branch branch = step.branch();
            if (branch.pattern != null) {
                matched.accept(branch.pattern, step.reached());
            }
            if (!branch.exact.isEmpty() || !branch.wild.isEmpty()) {
                for (String name : list.apply(step.reached())) {
                    Consumer<Branch> descend = next -> found.push(new Step(next, step.reached() + name));
                    branch.followExact(name, descend);
                    branch.followWild(name, descend);
                }
            }
        }
    }
}
