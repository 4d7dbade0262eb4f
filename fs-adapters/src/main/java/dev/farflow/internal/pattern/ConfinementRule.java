package dev.farflow.internal.pattern;

import com.google.common.collect.Sets;
import dev.farflow.internal.storage.BlockRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * A site's {@code confine} and {@code release}. In doubt a file is confined: a directory is if any part of it may be,
 * and it is released only if all of it is. A confined file's <i>origin</i> is the path that a pattern picks: its own, or
 * that of a file which it descends from or links to.
 */
public final class ConfinementRule {
    public static final ConfinementRule NONE = of(List.of(), List.of());

    private final List<PathPattern> confine;
    private final List<PathPattern> release;
    private final Set<String> bases;

    private final DerivedPaths derived;

    private ConfinementRule(
            List<PathPattern> confine, List<PathPattern> release, Set<String> bases, DerivedPaths derived) {
        this.confine = confine;
        this.release = release;
        this.bases = bases;
        this.derived = derived;
    }

    /** Throws an {@link IllegalArgumentException} with a message for the user. */
    public static ConfinementRule of(List<String> confine, List<String> release) {
        return new ConfinementRule(
                confine.stream().map(PathPattern::parse).toList(),
                release.stream().map(PathPattern::parse).toList(),
                Set.of(),
                new DerivedPaths());
    }

    /** Given an absolute path or URI at which relative paths start, the rule knows a file there by both of its names. */
    public ConfinementRule withBase(String place) {
        return place.isEmpty() || isEmpty()
                ? this
                : new ConfinementRule(confine, release, Set.copyOf(Sets.union(bases, Set.of(place))), derived);
    }

    /** The same for a folder on this machine, which links may give a second name. */
    public ConfinementRule withBase(Path folder) throws IOException {
        return isEmpty() || !Files.exists(folder)
                ? withBase(folder.toString())
                : withBase(folder.toString()).withBase(folder.toRealPath().toString());
    }

    /** The rule that also confines these paths, each given with its origin. */
    public ConfinementRule withDerived(Map<String, String> origins) {
        if (origins.isEmpty()) {
            return this;
        }
        DerivedPaths all = derived.copy();
        origins.forEach((path, origin) -> all.add(names(path), origin));
        return new ConfinementRule(confine, release, bases, all);
    }

    public boolean isEmpty() {
        return confine.isEmpty();
    }

    public List<PathPattern> confinePatterns() {
        return confine;
    }

    public List<PathPattern> releasePatterns() {
        return release;
    }

    public boolean confines(String path) {
        return originOf(path).isPresent();
    }

    /** Empty unless the rule confines the file by its name. A part of a file goes by the name of the whole. */
    public Optional<String> originOf(String file) {
        String path = BlockRange.fileOf(PiecePath.wholeOf(file));
        if (isEmpty() || releases(path)) {
            return Optional.empty();
        }
        return confine.stream().anyMatch(pattern -> selects(pattern, path))
                ? Optional.of(path)
                : derived.originOf(names(path));
    }

    /** Whether one of the patterns under {@code confine} picks the file. */
    public boolean selects(PathPattern pattern, String path) {
        return !isFarflowsOwn(path) && matches(pattern, BlockRange.fileOf(path), PathPattern::overlaps);
    }

    /** Whether the file may leave, whatever it was made from. */
    public boolean releases(String path) {
        return !isFarflowsOwn(path)
                && release.stream().anyMatch(pattern -> matches(pattern, BlockRange.fileOf(path), PathPattern::covers));
    }

    private static boolean isFarflowsOwn(String path) {
        return path.startsWith(".farflow/");
    }

    private boolean matches(PathPattern pattern, String path, BiPredicate<PathPattern, String> test) {
        if (pattern.isRelative() == PathPattern.isRelative(path)) {
            return test.test(pattern, path);
        }
        return bases.stream()
                .anyMatch(base -> pattern.isRelative()
                        ? test.test(pattern.below(base), path)
                        : test.test(pattern, base + "/" + path));
    }

    /** The path, and if it is relative, what it is below each base. */
    public List<String> names(String path) {
        return Stream.concat(
                        Stream.of(path),
                        bases.stream()
                                .filter(base -> PathPattern.isRelative(path))
                                .map(base -> base + "/" + path))
                .toList();
    }

    /** Only the patterns, which are all that an agent is given. */
    @Override
    public String toString() {
        return "confine " + confine + ", release " + release;
    }
}
