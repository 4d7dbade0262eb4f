package dev.farflow.internal.format;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Scalar;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.sheet.Sheet;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Uris;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A rule's {@code rows}: a task for each row of each sheet that a path or pattern gives.
 *
 * @param names what the pattern captures, and then the columns. Until a sheet has been read, those that the rule uses
 * @param entry the rule as written, which is read again once its columns are known
 */
record Rows(CapturePattern sheets, List<String> names, Mapping entry) implements Foreach {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\{?([A-Za-z_]\\w*)");

    static Rows read(Value source, Mapping entry, Map<String, String> params, Home home) {
        CapturePattern sheets = new CapturePattern(PathTemplate.parse(source).asInput(params, home), params);
        if (Uris.isUri(sheets.pattern()) || sheets.pattern().endsWith("/")) {
            throw source.error("rows takes the path of a CSV or TSV file; to use one at a URI, have a task copy it");
        } else if (sheets.template().hasStar()) {
            throw source.error(
                    "rows cannot have a *, since its tasks need names; write a name in its place, as in sheets/$batch.csv");
        }
        sheets.names().forEach(name -> VariableNames.forShell(name, source));
        Set<String> names = new LinkedHashSet<>(sheets.names());
        entry.entries().stream()
                .filter(value -> !value.key().equals("run") && !value.key().equals("env"))
                .flatMap(Rows::references)
                .filter(name -> !params.containsKey(name))
                .forEach(names::add);
        return new Rows(sheets, List.copyOf(names), entry);
    }

    private static Stream<String> references(Value value) {
        if (value instanceof Scalar) {
            return value.isNull()
                    ? Stream.empty()
                    : REFERENCE
                            .matcher(value.text())
                            .results()
                            .map(found -> found.group(1))
                            .filter(Objects::nonNull);
        }
        return (value instanceof Mapping mapping ? mapping.entries() : value.items())
                .stream().flatMap(Rows::references);
    }

    @Override
    public Optional<CapturePattern> range() {
        return Optional.of(sheets);
    }

    /**
     * The columns that become variables, each with its position. One whose name is taken is left out if the rule does not use
     * that name, since a sheet serves other purposes too.
     */
    Map<String, Integer> variables(Sheet sheet, String path, Set<String> params) {
        Set<String> used = references(entry).collect(Collectors.toSet());
        Multiset<String> spellings = HashMultiset.create(Lists.transform(sheet.columns(), Rows::variable));
        Map<String, Integer> variables = new LinkedHashMap<>();
        for (int i = 0; i < sheet.columns().size(); i++) {
            String name = variable(sheet.columns().get(i));
            if (name.isEmpty()) {
                continue;
            }
            String rival = spellings.count(name) > 1
                    ? "another column"
                    : params.contains(name)
                            ? "a parameter"
                            : sheets.names().contains(name)
                                    ? "a part of the sheet's path"
                                    : !VariableNames.isFree(name) ? "a variable that Farflow or the shell sets" : null;
            if (rival == null) {
                variables.put(name, i);
            } else if (used.contains(name)) {
                throw new BadInputException(
                        new Location(path, sheet.headerLine()),
                        "$" + name + " in task " + entry.key() + " (" + entry.location() + ") could mean the column "
                                + Spelling.quote(sheet.columns().get(i)) + " or " + rival + "; rename the column");
            }
        }
        return variables;
    }

    private static String variable(String column) {
        return column.replaceAll("^\\W+|\\W+$", "").replaceAll("\\W+", "_").replaceFirst("^(?=\\d)", "_");
    }
}
