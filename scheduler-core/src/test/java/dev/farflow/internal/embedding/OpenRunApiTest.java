package dev.farflow.internal.embedding;

import static dev.farflow.api.run.Run.OutcomeEvent.Status.FAILED;
import static dev.farflow.api.run.Run.OutcomeEvent.Status.REUSED;
import static dev.farflow.api.run.Run.OutcomeEvent.Status.SKIPPED;
import static dev.farflow.api.run.Run.OutcomeEvent.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.api.FarflowException;
import dev.farflow.api.Flow;
import dev.farflow.api.Planning;
import dev.farflow.api.Sites;
import dev.farflow.api.run.OpenRun;
import dev.farflow.api.run.Report;
import dev.farflow.api.run.Run;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class OpenRunApiTest {
    private static final Map<String, Object> ONE_SLOT = Map.of("slots", 1);
    private static final Sites TWO = Sites.of(Map.of("sites", Map.of("a", ONE_SLOT, "b", ONE_SLOT), "home", "a"));

    @TempDir
    Path folder;

    /** A tool that adds tasks and waits for them. */
    private final class Client implements Run.Listener, AutoCloseable {
        private final Map<String, CompletableFuture<Run.OutcomeEvent>> outcomes = new ConcurrentHashMap<>();
        final OpenRun run;

        Client(Sites sites) throws InterruptedException {
            run = OpenRun.start(Flow.builder("open", folder).build(), Planning.on(sites), this);
        }

        @Override
        public void taskEnded(Run.OutcomeEvent event) {
            assertThat(future(event.task()).complete(event))
                    .as("announced once")
                    .isTrue();
        }

        private CompletableFuture<Run.OutcomeEvent> future(String task) {
            return outcomes.computeIfAbsent(task, unused -> new CompletableFuture<>());
        }

        Run.OutcomeEvent await(String task) throws Exception {
            return future(task).get();
        }

        List<String> add(String yaml) throws Exception {
            return run.add(Flow.of(Files.writeString(folder.resolve("part.yaml"), yaml)));
        }

        void refuses(String tasks, String cause) {
            assertThatThrownBy(() -> add("tasks: {fine: {run: 'true'}, " + tasks + "}"))
                    .isInstanceOf(FarflowException.class)
                    .hasMessageContaining(cause);
        }

        Report finish() throws InterruptedException {
            run.finish();
            return run.await();
        }

        @Override
        public void close() {
            run.close();
        }
    }

    @Test
    void tasksBuildOnEarlierOnesAndASecondRunReusesThem() throws Exception {
        for (Run.OutcomeEvent.Status expected : List.of(SUCCEEDED, REUSED)) {
            try (Client client = new Client(TWO)) {
                client.add("""
                        tasks:
                          cut: {outputs: [parts/, sheet.csv], run: 'mkdir parts; echo 1 >parts/x; echo 2 >parts/y; printf "n\\np\\n" >sheet.csv'}
                          far: {site: b, outputs: [far/], run: 'mkdir far; echo 3 >far/z'}
                        results: [cut]""");
                assertThat(client.await("cut").status()).isEqualTo(expected);
                assertThat(folder.resolve("parts/y")).hasContent("2");

                assertThat(client.add("""
                        tasks:
                          copy: {foreach: parts/$p, inputs: [parts/$p], outputs: [out/$p], run: 'cp $input $output'}
                          row: {rows: sheet.csv, inputs: [far/z], outputs: [out/$n], run: 'cp $input $output'}
                        results: []""")).contains("copy[x]", "copy[y]", "row[p]");
                // In the second run, the folder has out/all from the first.
                client.add(
                        "tasks: {seen: {inputs: ['out/*'], after: [copy], outputs: [seen], run: 'cat out/* >seen'}}");
                Flow.Builder last = Flow.builder("last", folder);
                last.task("all", "cp seen out/all").inputs("seen").outputs("out/all");
                client.run.add(last.results("all").build());
                client.await("all");
                assertThat(folder.resolve("out/all")).hasContent("3\n1\n2");

                // A file is split as it lies in the folder, and its reader may have ended before it came there.
                client.await("seen");
                client.add(
                        "tasks: {twice: {inputs: [seen], outputs: [twice], split: {size: 2B}, run: 'cat seen seen >twice'}}");
                Report report = client.finish();
                assertThat(report.status()).isEqualTo(Report.Status.SUCCEEDED);
                assertThat(client.outcomes.values())
                        .hasSize(report.tasksRan() + report.tasksReused())
                        .allMatch(outcome -> outcome.join().status() == expected);
                assertThat(folder.resolve("twice")).hasContent("3\n3\n1\n1\n2\n2");
                assertThat(folder.resolve("out/x")).doesNotExist();
            }
        }
    }

    @Test
    void aRefusedAdditionAddsNothingAndTheRunGoesOn() throws Exception {
        Files.writeString(Files.createDirectory(folder.resolve("raw")).resolve("in"), "one");
        try (Client client = new Client(TWO)) {
            client.add(
                    "{tasks: {first: {inputs: [raw/in], outputs: [d/, e/f.csv], run: 'mkdir d; touch e/f.csv'}}, results: []}");
            client.await("first");
            Files.writeString(folder.resolve("raw/in"), "changed");

            client.refuses("first: {run: 'true'}", "has a task first already");
            client.refuses("t: {inputs: [nothing], run: 'true'}", "reads nothing, but that does not exist");
            client.refuses("t: {after: [nobody], run: 'true'}", "there is no such task");
            client.refuses("t: {outputs: [e/f.csv], run: 'true'}", "the earlier task first makes that too");
            client.refuses("t: {outputs: [d/inner], run: 'true'}", "the earlier task first makes d/");
            client.refuses("t: {outputs: [e], run: 'true'}", "the earlier task first makes e/f.csv");
            client.refuses("t: {outputs: [raw/], run: 'true'}", "first has taken raw/in as a source");
            client.refuses("t: {inputs: [raw/in], run: 'true'}", "has changed since task first was added");
            client.refuses("t: {inputs: [e/], run: 'true'}", "the output e/f.csv lies inside");
            client.refuses("t: {site: c, run: 'true'}", "unknown site");
            client.refuses("t: {foreach: d/$x, run: 'true'}", "has not been delivered");
            client.refuses("t: {rows: e/f.csv, run: 'true'}", "has not been delivered");
            client.refuses(
                    "t: {inputs: [e/f.csv], outputs: [o], split: {size: 1B}, run: 'true'}", "has not been delivered");
            client.refuses("m: {outputs: [m/], run: 'true'}, t: {foreach: m/$x, run: 'true'}", "known at once");

            assertThat(client.add("tasks: {fine: {run: 'true'}}")).containsExactly("fine");
            client.run.finish();
            assertThatThrownBy(() -> client.add("tasks: {late: {run: 'true'}}"))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closed");
            assertThat(client.run.await().placement()).containsOnlyKeys("first", "fine");
        }
    }

    @Test
    void theClientHearsOfEveryTaskAfterAFailureOrACancellation() throws Exception {
        try (Client client = new Client(TWO)) {
            client.add("""
                    tasks:
                      slow: {site: b, run: sleep 600}
                      bad: {site: a, outputs: [x], run: 'echo oops; exit 3'}
                      child: {site: a, inputs: [x], run: 'true'}""");
            assertThat(client.await("bad"))
                    .extracting(
                            Run.OutcomeEvent::status,
                            Run.OutcomeEvent::exitCode,
                            event -> event.logTail().strip())
                    .containsExactly(FAILED, 3, "oops");
            client.add("tasks: {late: {after: [child], run: 'true'}, other: {site: a, run: 'true'}}");
            assertThat(client.await("late").message()).isEqualTo("it depends on bad, which failed");
            assertThat(client.await("other").succeeded()).isTrue();

            client.run.cancel();
            assertThatThrownBy(() -> client.add("tasks: {}")).hasMessageContaining("cancelled");
            assertThat(client.await("slow").status()).isEqualTo(SKIPPED);
            assertThat(client.run.await().status()).isEqualTo(Report.Status.CANCELLED);
        }
    }

    @Test
    void whatIsMadeFromAConfinedFileStaysConfinedInLaterAdditions() throws Exception {
        Path data = Files.createDirectory(folder.resolve("data"));
        Files.writeString(data.resolve("secret"), "a b\n");
        Map<String, Object> ward = Map.of("slots", 1, "data", data.toString(), "confine", "secret", "release", "count");
        try (Client client = new Client(Sites.of(Map.of("sites", Map.of("a", ONE_SLOT, "ward", ward), "home", "a")))) {
            client.add("{tasks: {copy: {inputs: [secret], outputs: [copy], run: cp secret copy}}, results: []}");

            client.refuses("t: {inputs: [copy], site: a, run: 'true'}", "confined to site ward");
            client.refuses("t: {inputs: [copy], outputs: [leak], run: cp copy leak}", "cannot leave");

            client.add("tasks: {count: {inputs: [copy], outputs: [count], run: wc -w <copy >count}}");
            assertThat(client.finish().placement()).isEqualTo(Map.of("copy", "ward", "count", "ward"));
            assertThat(folder.resolve("count")).hasContent("2");
        }
    }
}
