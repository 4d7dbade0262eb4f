package dev.farflow.internal.format;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Names with or without holes, filed by how they begin and end, so that those which could overlap another are found quickly. */
final class AffixIndex {
    private final NavigableMap<String, List<String>> byHead = new TreeMap<>();
    private final NavigableMap<String, List<String>> byReversedTail = new TreeMap<>();

    void add(String name) {
        byHead.computeIfAbsent(head(name), unused -> new ArrayList<>(1)).add(name);
        byReversedTail
                .computeIfAbsent(head(reverse(name)), unused -> new ArrayList<>(1))
                .add(name);
    }

    /** Those that agree with the name at its beginning, or those that agree at its end, whichever are fewer. */
    List<String> candidates(String name) {
        Iterator<String> byBeginning = agreeing(byHead, name).iterator();
        Iterator<String> byEnd = agreeing(byReversedTail, reverse(name)).iterator();
        List<String> beginAlike = new ArrayList<>();
        List<String> endAlike = new ArrayList<>();
        while (byBeginning.hasNext() && byEnd.hasNext()) {
            beginAlike.add(byBeginning.next());
            endAlike.add(byEnd.next());
        }
        return byBeginning.hasNext() ? endAlike : beginAlike;
    }

    private static Iterable<String> agreeing(NavigableMap<String, List<String>> index, String name) {
        String head = head(name);
        List<List<String>> shorter = IntStream.rangeClosed(0, head.length())
                .mapToObj(end -> index.getOrDefault(head.substring(0, end), List.of()))
                .toList();
        Collection<List<String>> longer = PathText.isPattern(name)
                ? index.subMap(head, false, head + Character.MAX_VALUE, true).values()
                : List.of();
        return Iterables.concat(Iterables.concat(shorter), Iterables.concat(longer));
    }

    private static String head(String name) {
        return PathText.isPattern(name) ? name.substring(0, name.indexOf(PathText.HOLE)) : name;
    }

    private static String reverse(String name) {
        return new StringBuilder(name).reverse().toString();
    }
}
