package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Paths that are known only in part, each with a value. An outline has a {@link PathText#HOLE} for each unknown piece of a name. */
final class Outlines<T> {
    private static final int FEW_CHILDREN = 16;

    private final Map<String, Outlines<T>> children = new HashMap<>(2);

    /** Made once there are many children, and one of them is looked up. */
    private @Nullable AffixIndex index;

    private final Set<T> values = new LinkedHashSet<>(2);

    /** Returns whether the pair is new. */
    boolean add(String outline, T value) {
        Outlines<T> node = this;
        for (int start = 0; start < outline.length(); start = PathText.endOfName(outline, start)) {
            String name = outline.substring(start, PathText.endOfName(outline, start));
            node = node.grow(name);
        }
        return node.values.add(value);
    }

    private Outlines<T> grow(String name) {
        if (index != null && !children.containsKey(name)) {
            index.add(name);
        }
        return children.computeIfAbsent(name, unused -> new Outlines<>());
    }

    /** The values of the outlines that could turn out to match the path or pattern, or to be a directory around it. */
    Set<T> overlapping(String pattern) {
        Set<T> found = new LinkedHashSet<>();
        List<Outlines<T>> nodes = List.of(this);
        for (int start = 0; start < pattern.length() && !nodes.isEmpty(); start = PathText.endOfName(pattern, start)) {
            String name = pattern.substring(start, PathText.endOfName(pattern, start));
            nodes = nodes.stream().flatMap(node -> node.follow(name)).toList();
            nodes.forEach(node -> found.addAll(node.values));
        }
        return found;
    }

    private Stream<Outlines<T>> follow(String name) {
        if (index == null && children.size() > FEW_CHILDREN) {
            index = new AffixIndex();
            children.keySet().forEach(index::add);
        }
        return (index == null ? children.keySet() : index.candidates(name))
                .stream().filter(child -> overlap(child, name)).map(child -> requireNonNull(children.get(child)));
    }

    /** Whether some name fits both. */
    private static boolean overlap(String one, String other) {
        if (one.endsWith("/") != other.endsWith("/")) {
            return false;
        } else if (!PathText.isPattern(one) || !PathText.isPattern(other)) {
            return PathText.isPattern(one) ? matches(one, other) : matches(other, one);
        }
        return (one.startsWith(head(other)) || other.startsWith(head(one)))
                && (one.endsWith(tail(other)) || other.endsWith(tail(one)));
    }

    private static boolean matches(String pattern, String name) {
        if (!PathText.isPattern(pattern)) {
            return pattern.equals(name);
        }
        int position = name.startsWith(head(pattern)) ? 0 : -1;
        for (String piece :
                Splitter.on(PathText.HOLE).split(pattern.substring(0, pattern.lastIndexOf(PathText.HOLE)))) {
            int found = position < 0 ? -1 : name.indexOf(piece, position);
            position = found < 0 ? -1 : found + piece.length();
        }
        return position >= 0 && name.substring(position).endsWith(tail(pattern));
    }

    private static String head(String pattern) {
        return pattern.substring(0, pattern.indexOf(PathText.HOLE));
    }

    private static String tail(String pattern) {
        return pattern.substring(pattern.lastIndexOf(PathText.HOLE) + 1);
    }
}
