package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.content.Trees;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run that goes by its manifest must do, say and record just what the full path would have. */
class UnchangedRunTest {
    private static final String WORKFLOW = """
            params: {greeting: hello}
            tasks:
              count:
                foreach: books/$book.txt
                inputs: books/$book.txt
                outputs: counts/$book.txt
                site: a
                run: grep -v bad "$input" | wc -c > "$output"
              sample:
                rows: samples.csv
                outputs: samples/$name.txt
                site: b
                run: echo "$greeting $colour ${FLAVOUR:-}" > "$output"
              tree: {inputs: tree/, outputs: copy/, site: b, run: cp -r tree/. copy}
              scripted: {files: step.sh, outputs: scripted.txt, site: a, run: bash step.sh > scripted.txt}
              outside: {inputs: HERE/absolute.txt, outputs: outside.txt, site: a, run: HERE/tool.sh > outside.txt}
              total:
                inputs: [counts/*.txt, samples/*.txt, scripted.txt]
                outputs: out/total.txt
                after: outside
                site: a
                run: echo "$greeting ${FLAVOUR:-}" | cat - "${inputs[@]}" > "$output"
            """;

    /** In the summary or the JSON. The profile that ends either is sorted by time. */
    private static final Pattern TIMES = Pattern.compile(
            "(succeeded in|failed after) [^:]+|(Tasks took|Unusual:) .*\\n|Seconds\":[\\d.E-]+|\"kinds\":.*");

    /** Printed only by a run that happens to take a few seconds. */
    private static final Pattern PROGRESS = Pattern.compile("(?m)^.*: \\d+/\\d+ tasks.*\\n");

    private enum Way {
        UNCHANGED,
        PARTIAL,
        FULL
    }

    private interface Action {
        void perform() throws Exception;
    }

    /** An edit that would keep later runs from succeeding, or from leaving a manifest, is undone after one run. */
    private record Edit(String name, Action action, Action undo) {
        Edit(String name, Action action) {
            this(name, action, () -> {});
        }
    }

    private final Random random = new Random(Long.getLong("farflow.seed", 17));
    private final Map<String, String> environment = new HashMap<>();
    private final Map<String, List<String>> options = new TreeMap<>();
    private Workspace user;
    private Path spare;
    private int edits;

    @BeforeEach
    void setUp(@TempDir Path root) throws IOException {
        Path folder = root.resolve("work");
        spare = root.resolve("spare");
        user = new Workspace(folder);
        user.write("flow.yaml", WORKFLOW.replace("HERE", folder.toString()));
        user.sites("sites: {a: {slots: 2}, b: {slots: 1}}\nresults: home\n");
        // Planning again depends on timing.
        toggleOption("--no-replan");
        user.write("samples.csv", "name,colour\nx,red\n");
        user.write("step.sh", "echo \"${SEASON:-}\"\n");
        Files.setPosixFilePermissions(
                user.write("tool.sh", "#!/bin/sh\necho tool\n"), PosixFilePermissions.fromString("rwx------"));
        for (String input : List.of("books/a.txt", "tree/leaf", "absolute.txt")) {
            user.write(input, fresh());
        }
    }

    @Test
    void afterRandomEditsTheFastPathDecidesAsTheFullOneDoes() throws Exception {
        List<Edit> all = new ArrayList<>(ofWorkflowAndInputs());
        all.addAll(ofCommand());
        all.addAll(ofResultsAndState());
        int rounds = Integer.getInteger("farflow.rounds", 1);
        Multiset<Way> ways = EnumMultiset.create(Way.class);
        for (int round = 0; round < rounds; round++) {
            Collections.shuffle(all, random);
            for (Edit edit : all) {
                // Each edit meets a manifest that holds.
                run().succeeded();
                edit.action().perform();
                ways.add(runBothWays("after the edit: " + edit.name()));
                edit.undo().perform();
                if (random.nextBoolean()) {
                    user.write("books/a.txt", fresh().repeat(1 + random.nextInt(2)));
                }
                ways.add(runBothWays("the second time after the edit: " + edit.name()));
            }
        }
        assertThat(ways.count(Way.UNCHANGED)).as("%s", ways).isGreaterThan(ways.size() / 8);
        assertThat(ways.count(Way.PARTIAL)).as("%s", ways).isGreaterThan(ways.size() / 8);
    }

    @Test
    void whatNoTaskDependsOnLeavesTheFastPathOpen() throws Exception {
        run().succeeded();
        environment.put("UNUSED", "1");
        user.write("notes.md", "");
        user.write("books/a.txt", user.read("books/a.txt"));
        user.farflow("status").succeeded();

        Workspace.Result result =
                run("--on-end", "echo $FARFLOW_STATUS > ended").succeeded();

        assertThat(wayTaken()).isEqualTo(Way.UNCHANGED);
        assertThat(result.out()).contains("0 tasks ran, 6 reused");
        assertThat(user.read("ended")).isEqualTo("succeeded\n");
    }

    @Test
    void aResultThatStaysIsMadeAgainWhenItsStoreHasLostIt() throws Exception {
        replace("sites.yaml", "home", "stay");
        run().succeeded();
        assertThat(runBothWays("unchanged")).isEqualTo(Way.UNCHANGED);

        Trees.delete(user.path(".farflow/nodes/b"));

        assertThat(run().succeeded().out()).contains("1 task ran");
    }

    @Test
    void aPartialRunStartsAgainWholeIfItNeedsALostFile() throws Exception {
        run().succeeded();
        Trees.delete(user.path(".farflow/nodes"));
        user.write("books/a.txt", "longer than before");

        assertThat(run().succeeded().out()).contains("4 tasks ran, 2 reused");
        assertThat(user.read("out/total.txt")).contains("19\n", "hello red");
    }

    @Test
    void aPartialRunStartsAgainWholeIfAFileThatItNeedsIsDamaged() throws Exception {
        user.sites("sites: {a: {slots: 1}}");
        user.workflow("""
                first: {outputs: mid, run: seq 100000 > mid}
                last: {inputs: [mid, in], outputs: out, run: cat in mid | wc -l > out}""");
        user.write("in", "");
        run().succeeded();
        try (Stream<Path> files = Files.walk(user.path(".farflow/nodes"))) {
            Path replica = files.max(
                            Comparator.comparingLong(file -> file.toFile().length()))
                    .orElseThrow();
            long bytes = Files.size(replica);
            Files.delete(replica);
            Files.write(replica, new byte[(int) bytes]);
        }
        user.write("in", "\n");

        assertThat(run().succeeded().out()).contains("2 tasks ran");
        assertThat(user.read("out")).isEqualTo("100001\n");
    }

    @Test
    void aWorkflowWithAStreamIsFoundUnchangedButNeverRunInPart() throws Exception {
        user.sites("sites: {a: {slots: 2}}");
        user.workflow("""
                write: {outputs: lines, streams: lines, run: seq 3 > lines}
                read: {inputs: [lines, in], outputs: count, run: cat in lines | wc -l > count}""");
        user.write("in", "");
        run().succeeded();
        assertThat(runBothWays("unchanged")).isEqualTo(Way.UNCHANGED);

        user.write("in", "\n");

        assertThat(runBothWays("changed")).isEqualTo(Way.FULL);
        assertThat(user.read("count")).isEqualTo("4\n");
    }

    @Test
    void aNewLinkThatPutsAResultOnAnInputIsRefused() throws Exception {
        user.workflow("copy: {inputs: in/a, outputs: out/a, run: cp in/a out/a}");
        user.write("in/a", "same");
        run().succeeded();

        Trees.delete(user.path("out"));
        Files.createSymbolicLink(user.path("out"), Path.of("in"));

        assertThat(run().err()).contains("would overwrite the input in/a");
    }

    @Test
    void aSiteThatHasASetupTakesTheFullPath() throws Exception {
        replace("sites.yaml", "slots: 1", "slots: 1, setup: 'echo >> setups'");
        run().succeeded();
        run().succeeded();

        assertThat(user.read("setups")).isEqualTo("\n\n");
    }

    private List<Edit> ofWorkflowAndInputs() {
        return List.of(
                new Edit("a command", () -> toggle("flow.yaml", "wc -c", "wc -m")),
                new Edit("a row", () -> toggle("samples.csv", "red", "tan")),
                new Edit("a script's variable", () -> toggle("step.sh", "SEASON", "REASON")),
                new Edit("a program", () -> toggle("tool.sh", "echo tool", "echo loot")),
                new Edit("an input, keeping its size and time", () -> overwrite("books/a.txt")),
                new Edit("an absolute input", () -> overwrite("absolute.txt")),
                new Edit("a file in an input directory", () -> overwrite("tree/leaf")),
                new Edit("a new match of a pattern", () -> toggleFile("books/b.txt")),
                new Edit("an input's mode", () -> toggleMode("books/a.txt")),
                new Edit(
                        "a missing input",
                        () -> Files.delete(user.path("tree/leaf")),
                        () -> user.write("tree/leaf", fresh())),
                new Edit(
                        "an input that fails its task",
                        () -> user.write("books/a.txt", "bad"),
                        () -> user.write("books/a.txt", fresh())),
                new Edit(
                        "a broken workflow",
                        () -> replace("flow.yaml", "tasks:", "tusks:"),
                        () -> replace("flow.yaml", "tusks:", "tasks:")),
                new Edit(
                        "a failing task",
                        () -> replace("step.sh", "echo", "exit 1; echo"),
                        () -> replace("step.sh", "exit 1; ", "")));
    }

    private List<Edit> ofCommand() {
        return List.of(
                new Edit("a variable", () -> environment.put("FLAVOUR", fresh())),
                new Edit(
                        "a variable of a script",
                        () -> Stream.of("SEASON", "REASON").forEach(name -> environment.put(name, fresh()))),
                new Edit("a parameter", () -> options.put("param", List.of("--param", "greeting=" + fresh()))),
                new Edit("a strategy", () -> toggleOption("--strategy", "locality")),
                new Edit("a target", () -> toggleOption("scripted.txt"), () -> {
                    toggleOption("scripted.txt");
                    Files.delete(user.path("scripted.txt"));
                }),
                new Edit("a forced task", () -> toggleOption("--force", "tree"), () -> toggleOption("--force", "tree")),
                new Edit("the form of the output", () -> toggleOption("--json")),
                new Edit("keeping going", () -> toggleOption("--keep-going")),
                new Edit("a site's slots", () -> toggle("sites.yaml", "slots: 2", "slots: 3")),
                new Edit(
                        "where results go",
                        () -> toggle("sites.yaml", "home", "stay"),
                        () -> toggle("sites.yaml", "home", "stay")));
    }

    private List<Edit> ofResultsAndState() {
        return List.of(
                new Edit("a deleted result", () -> Trees.delete(user.path("out"))),
                new Edit("an edited result", () -> overwrite("out/total.txt"), () -> Trees.delete(user.path("out"))),
                new Edit(
                        "a file in a result", () -> user.write("copy/more", ""), () -> Trees.delete(user.path("copy"))),
                new Edit("a file at an intermediate's path", () -> user.write("scripted.txt", fresh()), () -> {
                    runBothWays("with a stale file");
                    Files.delete(user.path("scripted.txt"));
                    runBothWays("without the stale file");
                }),
                new Edit("lost stores", () -> Trees.delete(user.path(".farflow/nodes"))),
                new Edit("a lost journal", () -> Files.delete(user.path(".farflow/journal.sqlite"))),
                new Edit("a torn manifest", () -> tear(".farflow/last-run.manifest")),
                new Edit("a torn graph", () -> tear(".farflow/last-run.graph")),
                new Edit("clean", () -> user.farflow("clean").succeeded()),
                new Edit("another workflow with one of the tasks", () -> {
                    // It fails, and so leaves the manifest in its place.
                    user.write("other.yaml", """
                            tasks:
                              scripted: {outputs: scripted.txt, run: true > scripted.txt}
                              last: {inputs: scripted.txt, run: exit 1}
                            """);
                    assertThat(user.farflow("run", "other.yaml").exit()).isOne();
                }));
    }

    /** Runs once. If that went by the manifest, also runs in a copy from before that has none, and compares. */
    private Way runBothWays(String when) throws Exception {
        Trees.delete(spare);
        Trees.copy(user.folder, spare);
        Workspace.Result result = run();
        Way way = wayTaken();
        if (way != Way.FULL) {
            List<String> fast = seenAfter(result);
            swapWithSpare();
            Files.delete(user.path(".farflow/last-run.manifest"));
            List<String> full = seenAfter(run());
            assertThat(Sets.difference(Set.copyOf(fast), Set.copyOf(full)))
                    .as(when)
                    .isEqualTo(Sets.difference(Set.copyOf(full), Set.copyOf(fast)));
            swapWithSpare();
        }
        return way;
    }

    private void swapWithSpare() throws IOException {
        Path aside = Files.move(user.folder, spare.resolveSibling("aside"));
        Files.move(spare, user.folder);
        Files.move(aside, spare);
    }

    private Workspace.Result run(String... more) throws IOException {
        Trees.delete(user.path(".farflow/logs/runs"));
        return user.farflow(
                environment,
                user.runArguments(Stream.concat(options.values().stream().flatMap(List::stream), Stream.of(more))
                        .toArray(String[]::new)));
    }

    /** A partial run that had to start again has two logs. */
    private Way wayTaken() throws IOException {
        File[] logs = user.path(".farflow/logs/runs").toFile().listFiles();
        String log = logs == null || logs.length != 1 ? "" : Files.readString(logs[0].toPath());
        return log.contains("nothing has changed")
                ? Way.UNCHANGED
                : log.contains("only inputs have changed") ? Way.PARTIAL : Way.FULL;
    }

    /** What the command printed, the results, and all of the journal that it may have changed, without times. */
    private List<String> seenAfter(Workspace.Result result) throws IOException, SQLException {
        List<String> seen = new ArrayList<>(List.of(
                "exit " + result.exit(),
                PROGRESS.matcher(result.err()).replaceAll(""),
                TIMES.matcher(result.out()).replaceAll("")));
        for (String path : List.of("out/total.txt", "copy")) {
            seen.add(
                    Files.exists(user.path(path))
                            ? Trees.identify(user.path(path)).digest()
                            : "no " + path);
        }
        String latest = " WHERE run = (SELECT max(id) FROM runs)";
        try (Connection journal = DriverManager.getConnection("jdbc:sqlite:" + user.path(".farflow/journal.sqlite"))) {
            for (String query : List.of(
                    "SELECT workflow, strategy, tasks, status FROM runs ORDER BY id DESC LIMIT 1",
                    "SELECT workflow, path, settings FROM epochs" + latest,
                    "SELECT name, iif(name LIKE '%Seconds', 0, value) FROM totals" + latest,
                    "SELECT number, site, name, slots FROM nodes" + latest,
                    "SELECT source, target, bytes_per_second, planned_bytes, wire_bytes FROM links" + latest,
                    "SELECT kind, path FROM transfers" + latest + " ORDER BY 1, 2",
                    "SELECT task, blocked_by FROM skipped" + latest,
                    "SELECT task, run, recipe, ingredients, node, reason FROM executions WHERE current ORDER BY 1, 2",
                    "SELECT * FROM reruns",
                    "SELECT task, run, cause FROM task_failures",
                    "SELECT task, run FROM kept_folders",
                    "SELECT * FROM deliveries",
                    "SELECT kind, quantity FROM measurements",
                    "SELECT * FROM stores")) {
                addRows(journal, query, seen);
            }
        }
        return seen;
    }

    private static void addRows(Connection journal, String query, List<String> lines) throws SQLException {
        try (Statement statement = journal.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                StringJoiner line = new StringJoiner(" ", query + ": ", "");
                for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                    line.add(rows.getString(column));
                }
                lines.add(line.toString());
            }
        }
    }

    /** A text that has not been used yet. All are of one length. */
    private String fresh() {
        return String.valueOf(100_000 + edits++);
    }

    private void overwrite(String name) throws IOException {
        FileTime modified = Files.getLastModifiedTime(user.path(name));
        int length = user.read(name).length();
        Files.setLastModifiedTime(user.write(name, fresh().repeat(length).substring(0, length)), modified);
    }

    private void replace(String name, String text, String replacement) throws IOException {
        assertThat(user.read(name)).contains(text);
        user.write(name, user.read(name).replace(text, replacement));
    }

    private void toggle(String name, String one, String other) throws IOException {
        boolean hasOne = user.read(name).contains(one);
        replace(name, hasOne ? one : other, hasOne ? other : one);
    }

    private void toggleFile(String name) throws IOException {
        if (!Files.deleteIfExists(user.path(name))) {
            user.write(name, fresh());
        }
    }

    private void toggleMode(String name) throws IOException {
        Files.setAttribute(
                user.path(name), "unix:mode", Stamp.of(user.path(name)).mode() ^ 0100);
    }

    private void toggleOption(String... words) {
        if (options.remove(words[0]) == null) {
            options.put(words[0], List.of(words));
        }
    }

    private void tear(String name) throws IOException {
        if (Files.exists(user.path(name))) {
            byte[] bytes = Files.readAllBytes(user.path(name));
            Files.write(user.path(name), Arrays.copyOf(bytes, random.nextInt(bytes.length + 1)));
        }
    }
}
