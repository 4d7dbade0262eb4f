package dev.farflow.internal.format;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.workflow.Task;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What rules could expand to, for all that is known of some awaited outputs. A task that reads what one of these could write
 * has to wait. The values that are known already are kept, so that one sample's tasks do not wait for another's directory.
 */
final class PossibleTasks {
    /**
     * A rule that ranges over what an awaited output holds.
     *
     * @param values those of the rule's names that do not depend on it
     */
    record Seed(Rule rule, Map<String, String> values, Awaited awaited) {}

    private static final int MOST_VISITS = 8;

    private final Outlines<Awaited> outputs = new Outlines<>();
    private final SetMultimap<String, Awaited> awaitedByKey = LinkedHashMultimap.create();

    PossibleTasks(List<Seed> seeds, List<Rule> rules) {
        List<Rule> ranging = rules.stream()
                .filter(rule -> rule.foreach().range().isPresent())
                .toList();
        Deque<Seed> unfollowed = new ArrayDeque<>(seeds);
        Multiset<List<Object>> visits = HashMultiset.create();
        for (Seed seed = unfollowed.poll(); seed != null; seed = unfollowed.poll()) {
            // Values are dropped when a rule is met again and again, since in a cycle they would grow for ever.
            int before = visits.add(List.of(seed.rule().key(), seed.awaited()), 1);
            if (before <= MOST_VISITS) {
                follow(
                        before < MOST_VISITS ? seed : new Seed(seed.rule(), Map.of(), seed.awaited()),
                        ranging,
                        unfollowed);
            }
        }
    }

    private void follow(Seed seed, Collection<Rule> ranging, Deque<Seed> unfollowed) {
        awaitedByKey.put(seed.rule().key(), seed.awaited());
        Map<String, String> variables = new HashMap<>(seed.rule().command().variables());
        variables.putAll(seed.values());
        for (PathTemplate template : seed.rule().outputs()) {
            String outline = template.outline(variables);
            outputs.add(outline, seed.awaited());
            Outlines<String> alone = new Outlines<>();
            alone.add(outline, outline);
            String knownFolder = PathText.parent(outline.replaceFirst("(?s)" + PathText.HOLE + ".*", "") + "x");
            for (Rule rule : ranging) {
                CapturePattern range = rule.foreach().range().orElseThrow();
                if (!rule.key().equals(seed.rule().key())
                        && !alone.overlapping(range.pattern()).isEmpty()) {
                    unfollowed.add(new Seed(rule, range.capturesIn(knownFolder), seed.awaited()));
                }
            }
        }
    }

    /** The outputs on which it depends whether a task writes something that the path or pattern matches. */
    Set<Awaited> awaitedFor(String pattern) {
        return awaitedByKey.isEmpty() ? Set.of() : outputs.overlapping(pattern);
    }

    /** The outputs on which it depends which tasks a rule has. The name is the rule's key, or an id. */
    Set<Awaited> awaitedForTasks(String name) {
        return awaitedByKey.get(awaitedByKey.containsKey(name) ? name : Task.keyOf(name));
    }

    Set<Awaited> all() {
        return new LinkedHashSet<>(awaitedByKey.values());
    }
}
