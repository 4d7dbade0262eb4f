package dev.farflow.internal.format;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.sheet.Sheet;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the tasks of a rule with {@code rows} from one sheet. */
final class SheetTasks {
    private final RuleReader reader;
    private final ExistingFiles existing;
    private final ReadOptions options;
    private final Memo memo;

    /** By a rule's key and then its names, since many sheets have the same columns. */
    private final Table<String, List<String>, Rule> rules = HashBasedTable.create();

    SheetTasks(RuleReader reader, ExistingFiles existing, ReadOptions options) {
        this.reader = reader;
        this.existing = existing;
        this.options = options;
        memo = options.memo();
    }

    /** A sheet that no task makes. */
    Sheet source(String path, PathTemplate written) {
        Sheet sheet = memo.getLasting("sheet " + path, Sheet.class, () -> {
            options.openCheck().accept(path);
            return existing.read(path, written, file -> Sheet.read(file, path, options.maxTasks()));
        });
        if (sheet.rows().isEmpty()) {
            throw new BadInputException(
                    new Location(path, sheet.headerLine()),
                    "the sheet has no rows below its header, so it would make no task");
        }
        return sheet;
    }

    /** A task's output, once it has arrived. */
    Optional<Sheet> made(String path) {
        return options.arrivals().content(path).map(file -> Sheet.read(file, path, options.maxTasks()));
    }

    /** @param source the task that makes the sheet, if any does */
    List<UnlinkedTask> tasks(
            Rule outline, String path, Sheet sheet, List<String> captured, @Nullable UnlinkedTask source) {
        Rows rows = (Rows) outline.foreach();
        Map<String, Integer> columns =
                rows.variables(sheet, path, outline.command().variables().keySet());
        Rule rule = rule(rows, List.copyOf(columns.keySet()), new Location(path, sheet.headerLine()));
        Set<String> inPaths = Stream.of(rule.inputs(), rule.helpers(), rule.outputs())
                .flatMap(List::stream)
                .flatMap(template -> template.gaps().stream())
                .collect(Collectors.toSet());
        List<UnlinkedTask> tasks = new ArrayList<>(sheet.rows().size());
        for (Sheet.Row row : sheet.rows()) {
            List<String> values = new ArrayList<>(captured);
            columns.forEach((name, column) -> {
                if (row.values().get(column).isEmpty() && inPaths.contains(name)) {
                    throw new BadInputException(
                            new Location(path, row.line()),
                            "the column " + Spelling.quote(sheet.columns().get(column)) + " is empty, but task "
                                    + rule.key() + " needs it for a path");
                }
                values.add(row.values().get(column));
            });
            List<String> naming = new ArrayList<>(captured);
            naming.add(row.values().get(0));
            UnlinkedTask task = new UnlinkedTask(rule, naming, values, source);
            tasks.add(source == null ? task : task.declaredAt(new Location(path, row.line())));
        }
        return tasks;
    }

    private Rule rule(Rows rows, List<String> columns, Location header) {
        for (String name : rows.names()) {
            if (!columns.contains(name) && !rows.sheets().names().contains(name)) {
                throw rows.entry()
                        .error("task " + rows.entry().key() + " uses $" + name
                                + ", which is neither a parameter nor a column of " + header
                                + Spelling.suggest(name, columns));
            }
        }
        return rules.row(rows.entry().key())
                .computeIfAbsent(
                        columns,
                        unused -> reader.read(
                                rows.entry(),
                                new Rows(
                                        rows.sheets(),
                                        Stream.concat(rows.sheets().names().stream(), columns.stream())
                                                .toList(),
                                        rows.entry())));
    }
}
