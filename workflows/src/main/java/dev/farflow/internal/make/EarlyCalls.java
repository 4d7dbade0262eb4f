package dev.farflow.internal.make;

import com.google.common.base.Splitter;
import com.google.common.collect.ListMultimap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the functions by which a recipe looks at files. Listing expands them before any job has made one. */
final class EarlyCalls {
    private static final Pattern CALL = Pattern.compile("\\$[({](?:shell|file|wildcard)\\s");
    private static final Pattern REFERENCE = Pattern.compile("\\$(?:[({](?:call\\s+)?([^\\s:,$(){}]+)|(\\w))");
    private static final Pattern PREREQUISITE = Pattern.compile("\\$[({]?[<^+?]");
    private static final Pattern NEEDS_ONLY_NAMES = Pattern.compile("..shell\\s+(?:basename|dirname|echo)\\s");
    private static final Splitter WORDS = Splitter.onPattern("[\\s<'\"(){};|]+");

    private final ListMultimap<String, String> variables;
    private final Map<List<String>, List<String>> found = new HashMap<>();

    EarlyCalls(RuleBase base) {
        variables = base.recursiveVariables();
    }

    /** The calls in the recipe and in the exported variables, and in the variables that those lead to. */
    List<String> of(MakeRule rule, Collection<String> exported) {
        return found.computeIfAbsent(
                Stream.concat(rule.recipe().stream(), exported.stream().map(name -> "$(" + name + ")"))
                        .toList(),
                this::search);
    }

    /** Whether the call is surely meant to read a prerequisite, or one of the made files. */
    static boolean reads(String call, Set<String> made) {
        return !NEEDS_ONLY_NAMES.matcher(call).lookingAt()
                && !call.startsWith("wildcard", 2)
                && (PREREQUISITE.matcher(call).find()
                        || WORDS.splitToStream(call).skip(2).anyMatch(made::contains));
    }

    private List<String> search(List<String> lines) {
        List<String> calls = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>(lines);
        while (!pending.isEmpty()) {
            String text = pending.removeFirst().replace("$$", "");
            CALL.matcher(text).results().forEach(call -> calls.add(callAt(text, call.start())));
            for (Matcher reference = REFERENCE.matcher(text); reference.find(); ) {
                String name = reference.group(reference.group(1) == null ? 2 : 1);
                if (seen.add(name)) {
                    pending.addAll(variables.get(name));
                }
            }
        }
        return calls;
    }

    private static String callAt(String text, int start) {
        int depth = 0;
        int end = start + 1;
        do {
            char next = text.charAt(end++);
            depth += next == '(' || next == '{' ? 1 : next == ')' || next == '}' ? -1 : 0;
        } while (depth > 0 && end < text.length());
        return text.substring(start, end);
    }
}
