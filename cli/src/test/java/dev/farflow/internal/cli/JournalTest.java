package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JournalTest extends WorkspaceTest {
    /**
     * State folders that releases wrote. They are never made again: every later version must carry on from them. Each has
     * in {@code printed/} what the last release of format 3, or its own if that is later, printed for it.
     */
    private static final Path FIXTURES = Workspace.CHECKOUT.resolve("cli/src/test/fixtures");

    private Workspace old;

    @BeforeEach
    void copyOldestFixture() throws IOException {
        copyFixture("format-1", "old");
    }

    private void copyFixture(String fixture, String name) throws IOException {
        Trees.copy(FIXTURES.resolve(fixture), here.path(name));
        old = new Workspace(here.path(name));
        // Git keeps only the executable bit, and a replica's whole mode is part of its version.
        try (Stream<Path> replicas = Files.walk(old.path("state/nodes"))) {
            for (Path replica : replicas.toList()) {
                Files.setAttribute(replica, "unix:mode", Files.isExecutable(replica) ? 0755 : 0644);
            }
        }
    }

    private Workspace.Result run(String... options) {
        return old.run(
                Stream.concat(Stream.of("--state", "state"), Stream.of(options)).toArray(String[]::new));
    }

    private Workspace.Result inspect(String command) {
        return old.farflow((command + " --state state").split(" ")).succeeded();
    }

    private void assertPrints(String command, String file) throws IOException {
        assertThat(inspect(command + " --json").json())
                .isEqualTo(new ObjectMapper().readTree(old.read("printed/" + file)));
    }

    private void assertSameFiles() throws IOException {
        assertPrints("lineage joined.txt", "lineage.json");
        assertPrints("lineage texts/a.txt --forward", "forward.json");
        assertThat(inspect("get loud/b.txt").out()).isEqualTo("hello TWO\n");
    }

    private void upgrade() throws IOException {
        Journal.open(new StateFolder(old.path("state"))).close();
    }

    @ParameterizedTest
    @CsvSource({"format-1, 3", "format-2, 4", "format-3, 4", "format-3-sites, 8", "format-4, 4", "format-5, 4"})
    void aStateFolderOfEachFormatOpensWhole(String fixture, int tasks) throws Exception {
        copyFixture(fixture.replace("format-4", "format-5"), "project");
        if (fixture.equals("format-4")) {
            // The two differ only in this table.
            execute("DROP TABLE publications");
            execute("PRAGMA user_version = 4");
        }
        byte[] released = Files.readAllBytes(old.path("state/journal.sqlite"));
        long runs = number("SELECT count(*) FROM runs");
        long executions = number("SELECT count(*) FROM executions");

        assertPrints("status", "status.json");
        assertSameFiles();
        List.of("report", "export", "clean --dry-run").forEach(this::inspect);
        assertThat(run("--dry-run").succeeded().out()).doesNotContain("shout", "join");
        assertThat(old.path("state/journal.sqlite")).hasBinaryContent(released);

        upgrade();
        assertThat(number("PRAGMA user_version")).isEqualTo(6);
        assertPrints("status", "status.json");
        assertSameFiles();

        for (int i = 0; i < 2; i++) {
            assertThat(run("--json").succeeded().json().at("/tasks/reused").asInt())
                    .isEqualTo(tasks);
        }
        assertThat(old.read("joined.txt")).isEqualTo("hello ONE\nhello TWO\n");
        assertThat(number("SELECT count(*) FROM runs")).isEqualTo(runs + 2);
        assertThat(number("SELECT max(epoch) FROM epochs")).isEqualTo(runs + 2);
        assertThat(number("SELECT count(*) FROM executions")).isEqualTo(executions);
        assertThat(rows("SELECT task FROM executions WHERE current AND recipe || ingredients GLOB '*old:*'"))
                .isEmpty();
        assertSameFiles();
    }

    @Test
    void theUpgradeKeepsEveryRow() throws Exception {
        copyFixture("format-3-sites", "project");
        Map<String, String> queries = new HashMap<>(Map.of(
                "SELECT * FROM setbacks", "SELECT * FROM failed_attempts",
                "SELECT * FROM figures", "SELECT * FROM totals",
                "SELECT * FROM copies", "SELECT execution, site, node, ended, seconds FROM repeats",
                "SELECT * FROM repeatables", "SELECT id FROM executions WHERE repeatable"));
        for (String same : List.of(
                "* FROM runs",
                "* FROM failures",
                "* FROM writes",
                "* FROM deliveries",
                "* FROM digests",
                "* FROM stores",
                "* FROM measurements",
                "* FROM nodes",
                "* FROM links",
                "* FROM transfers",
                "execution, path, digest, bytes FROM reads",
                "id, run, task, scope, current, kind, script, variables, site, node, ended, seconds FROM executions")) {
            queries.put("SELECT " + same, "SELECT " + same);
        }
        Map<String, List<String>> before = new HashMap<>();
        for (Map.Entry<String, String> query : queries.entrySet()) {
            before.put(query.getValue(), rows(query.getKey()));
        }

        upgrade();

        for (Map.Entry<String, List<String>> query : before.entrySet()) {
            assertThat(rows(query.getKey()))
                    .as(query.getKey())
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(query.getValue());
        }
        assertThat(rows("SELECT name FROM sqlite_schema WHERE name GLOB 'old_*'"))
                .isEmpty();
    }

    @Test
    void anUpgradeThatFailsHalfWayChangesNothing() throws Exception {
        execute("DROP TABLE measurements");
        byte[] before = Files.readAllBytes(old.path("state/journal.sqlite"));

        assertThatThrownBy(this::upgrade).hasMessageContaining("old_measurements");

        assertThat(old.path("state/journal.sqlite")).hasBinaryContent(before);
    }

    @Test
    void executableInputsAreRecognisedWithoutTheDigestCache() throws Exception {
        copyFixture("format-3-sites", "project");
        execute("DELETE FROM digests");

        assertThat(run("--json").succeeded().json().at("/tasks/ran").asInt()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
         flow.yaml   | loud/a.txt, loud/b.txt | loud/b.txt, loud/a.txt | join: its list of inputs or outputs changed
         flow.yaml   | greeting: hello        | greeting: bye          | shout[a]: its parameters changed: greeting=bye
         flow.yaml   | echo done              | echo over              | announce: its command changed
         texts/b.txt | two                    | too                    | shout[b]: its input texts/b.txt changed
         """)
    void aTaskThatHasChangedSinceTheOldReleaseRanItIsNotReused(String file, String from, String to, String reason)
            throws Exception {
        copyFixture("format-3-sites", "project");
        old.write(file, old.read(file).replace(from, to));

        assertThat(run("--dry-run").succeeded().out()).contains(reason);
        run().succeeded();
        assertThat(rows("SELECT task FROM executions WHERE run = 3"))
                .contains(reason.substring(0, reason.indexOf(':')));
    }

    @Test
    void anInputThatHasBecomeExecutableSinceTheOldReleaseRerunsItsReader() throws Exception {
        copyFixture("format-3-sites", "project");
        Files.setAttribute(old.path("texts/a.txt"), "unix:mode", 0755);

        run().succeeded();

        assertThat(rows("SELECT task FROM executions WHERE run = 3")).containsExactly("shout[a]");
    }

    @Test
    void aRunUpgradesTheJournalAndOtherCommandsLeaveItAsItIs() throws Exception {
        old.farflow("status", "--state", "state").succeeded();
        assertThat(number("PRAGMA user_version")).isEqualTo(1);
        long executions = number("SELECT count(*) FROM executions");

        run().succeeded();

        assertThat(number("PRAGMA user_version")).isEqualTo(6);
        assertThat(number("SELECT count(*) FROM executions")).isEqualTo(executions);
        assertThat(number("SELECT bytes FROM transfers WHERE kind = 'deliver'"))
                .isEqualTo(Files.size(old.path("joined.txt")));
    }

    @Test
    void onlyTheLatestTenRunsKeepTheirDetails() throws Exception {
        for (int i = 0; i < 11; i++) {
            run().succeeded();
        }
        assertThat(number("SELECT count(DISTINCT run) FROM totals")).isEqualTo(10);
        assertThat(number("SELECT count(*) FROM transfers")).isZero();
    }

    private long number(String sql) throws SQLException {
        return Long.parseLong(rows(sql).get(0));
    }

    /** Each with its columns joined by bars. */
    private List<String> rows(String sql) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Connection journal = connect();
                ResultSet row = journal.createStatement().executeQuery(sql)) {
            while (row.next()) {
                StringJoiner columns = new StringJoiner("|");
                for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                    columns.add(row.getString(column));
                }
                rows.add(columns.toString());
            }
        }
        return rows;
    }

    private void execute(String sql) throws SQLException {
        try (Connection journal = connect()) {
            journal.createStatement().execute(sql);
        }
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + old.path("state/journal.sqlite"));
    }

    @Test
    void aNewerJournalIsRefusedAndLeftAsItIs() throws Exception {
        execute("PRAGMA user_version = 99");

        assertRefused("format 99");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4096})
    void aDamagedJournalIsRefusedAndLeftAsItIs(int intactBytes) throws Exception {
        byte[] bytes = Files.readAllBytes(old.path("state/journal.sqlite"));
        Arrays.fill(bytes, intactBytes, bytes.length, (byte) 'x');
        Files.write(old.path("state/journal.sqlite"), bytes);

        assertRefused("is damaged");
    }

    private void assertRefused(String cause) throws IOException {
        byte[] before = Files.readAllBytes(old.path("state/journal.sqlite"));

        var result = run();

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("journal.sqlite", cause);
        assertThat(old.path("state/journal.sqlite")).hasBinaryContent(before);
    }
}
