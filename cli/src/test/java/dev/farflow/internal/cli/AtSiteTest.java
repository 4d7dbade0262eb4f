package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs whose coordinator is on a site's login host. */
class AtSiteTest extends TestbedTest {
    private Workspace.Result farflow(String... arguments) throws Exception {
        return start(arguments).finish();
    }

    /** The one at a site, by its id outside the testbed. */
    private ProcessHandle coordinatorAt(String site) throws IOException {
        String line = area.control("ps", site)
                .lines()
                .filter(process -> process.contains("CoordinatorMain") && !process.contains("keeper.sh"))
                .findFirst()
                .orElseThrow();
        return ProcessHandle.of(Long.parseLong(line.strip().split(" ")[0])).orElseThrow();
    }

    @Test
    void aRunThatGrowsOverSshAndSlurmOutlastsHomeAndItsOwnCoordinatorAndComesHomeWhole() throws Exception {
        build("--sites", "a,b", "--slurm", "b");
        sites("""
                a: {ssh: a, slots: 1, setup: QUICK}
                b: {ssh: b, slots: 1, slurm: {nodes: 1}, setup: QUICK}
                """);
        here.write("in/word", "hello\n");
        here.workflow("""
                sheet: {site: a, outputs: [s.csv], run: 'until [[ -e $here/edited ]]; do sleep 0.05; done; printf "name\\nword\\n" >s.csv'}
                one:
                  rows: s.csv
                  site: a
                  inputs: [in/$name]
                  outputs: [x/$name/]
                  run: echo at work; echo >>"$here/one"; until [[ -e $here/go ]]; do sleep 0.05; done; mkdir -p $output; cp $input $output/p
                two: {foreach: x/word/$p, site: b, inputs: [x/word/$p], outputs: [y/$p], run: 'echo on $HOSTNAME; cat $input $input >$output'}
                three: {site: a, inputs: [y/*], outputs: [out], run: cp y/* out}
                """);
        Workspace.Result started = farflow(here.runArguments(
                        "--at", "a", "--on-end", "echo $FARFLOW_STATUS on $HOSTNAME >" + here.path("told")))
                .succeeded();
        assertThat(started.out()).contains("cannot restart Farflow on the login host of b");
        String rules = here.read("flow.yaml");
        here.write("flow.yaml", "half an edit: [");
        here.write("in/word", "edited meanwhile\n");
        here.write("edited", "");
        here.awaitLine("one");
        assertThat(farflow("status").out()).contains("at site a", "one[word]: running on a-1");
        assertThat(farflow("logs", "one[word]").out()).isEqualTo("at work\n");
        assertThat(here.farflow("clean").err()).contains("whose coordinator is at a remote site");

        area.control("cut", "home");
        coordinatorAt("a").destroyForcibly();
        here.write("go", "");
        assertThat(here.awaitLine("told")).isEqualTo("succeeded on a");
        area.control("mend", "home");

        JsonNode report = farflow("attach", "--json").succeeded().json();
        assertThat(here.read("out")).isEqualTo("hello\nhello\n");
        assertThat(here.read("one")).isEqualTo("\n");
        assertThat(report.at("/tasks/ran").asInt()).isEqualTo(7);
        assertThat(report.get("links"))
                .extracting(
                        link -> link.get("from").asText() + ">" + link.get("to").asText() + " " + link.get("bytes"))
                .containsExactlyInAnyOrder(
                        "home>a 6",
                        "a>b 6",
                        "b>a 12",
                        report.get("links").get(3).get("from").asText() + ">home 12");
        assertThat(report.at("/remarks/0/message").asText()).startsWith("in/word has changed since the run began");
        assertThat(here.farflow("logs", "two[p]").out()).startsWith("on b");
        assertThat(here.farflow("lineage", "out").out()).contains("one[word]", "two[p]", "in/word");
        assertThat(ReportedRun.of(here).run().get("attempts")).hasSize(7);
        assertThat(area.folder().resolve("sites/a/home/.cache/farflow/coordinators"))
                .isEmptyDirectory();
        here.write("in/word", "hello\n");
        here.write("flow.yaml", rules);
        assertThat(run().at("/tasks/reused").asInt()).isEqualTo(7);
        awaitNoProcessAt("a");
        awaitNoProcessAt("b");
    }

    @Test
    void homeTakesOverFromAHostThatIsGoneAndTheOldCoordinatorThenStartsNothing() throws Exception {
        build("--sites", "a,b");
        lease("30s");
        here.write(
                "ssh_config",
                "ConnectTimeout 3\n" + Files.readString(area.folder().resolve("ssh_config")));
        amendSites(
                area.folder().resolve("ssh_config").toString(),
                here.path("ssh_config").toString());
        here.workflow("""
                early: {site: b, outputs: [x], run: 'echo >>"$here/early"; echo made >x'}
                slow:
                  inputs: [x]
                  site: a
                  outputs: [y]
                  run: echo $HOSTNAME >>"$here/slow"; until [[ -e $here/go ]]; do sleep 0.05; done; cp x y
                last: {inputs: [y], outputs: [out], run: 'echo $HOSTNAME >>"$here/last"; cp y out'}
                """);
        farflow(here.runArguments("--at", "a")).succeeded();
        here.awaitLine("slow");
        Path records = area.folder().resolve("sites/b/home/.cache/farflow/executions");
        Workspace.await(
                "site b has its record",
                () -> Files.exists(records)
                        && Arrays.stream(records.toFile().listFiles()).anyMatch(file -> file.length() > 0));
        ProcessHandle old = coordinatorAt("a");

        area.control("cut", "a");
        assertThat(farflow(here.runArguments()).err()).contains("cannot reach site a", "cannot go on without the site");
        here.write("flow.yaml", here.read("flow.yaml").replace("site: a", "site: b"));
        assertThat(farflow(here.runArguments("--force", "mistyped")).exit()).isNotZero();
        assertThat(here.path(".farflow/detached/placement.json")).exists();
        Workspace.Running takeover = startRun();
        Workspace.await("the task runs at b", () -> here.read("slow").equals("a\nb\n"));
        here.write("go", "");
        assertThat(takeover.finish().succeeded().json().at("/tasks/reused").asInt())
                .isEqualTo(1);
        area.control("mend", "a");

        Workspace.await("the old coordinator has stopped", () -> !old.isAlive());
        awaitNoProcessAt("a");
        assertThat(here.read("early") + here.read("last") + here.read("out")).isEqualTo("\nb\nmade\n");
    }

    @Test
    void aRunThatFailsThereBringsWhatItMadeOrSaysWhatItLackedAndOneThatIsCancelledStops() throws Exception {
        build("--sites", "a");
        here.write("source", "text\n");
        here.write(
                "Makefile",
                "all: good bad\ngood:\n\tcat source >good; echo aside >good.log\nbad:\n\techo the $$((6 * 7)) reasons; false\n");

        farflow("run", "Makefile", "--sites", "sites.yaml", "--keep-going", "--at", "a")
                .succeeded();
        Workspace.Result attached = farflow("attach");

        assertThat(attached.exit()).isEqualTo(1);
        assertThat(attached.err()).contains("| the 42 reasons");
        assertThat(attached.out()).contains("1 task ran, 1 failed");
        assertThat(here.read("good") + here.read("good.log")).isEqualTo("text\naside\n");

        here.workflow("""
                sheet: {outputs: [s.csv], run: 'printf "path\\nsource\\n" >s.csv'}
                long: {rows: s.csv, inputs: [$path], outputs: [x/$path], run: 'echo >"$here/on"; sleep 600'}
                """);
        farflow(here.runArguments("--at", "a")).succeeded();
        assertThat(farflow("attach").err()).contains("source was not sent from your machine", "the same command again");
        assertThat(here.path("on")).doesNotExist();

        farflow(here.runArguments("--at", "a")).succeeded();
        here.awaitLine("on");
        // An earlier run's logs may be confined, so they stay at home.
        String folder = new ObjectMapper()
                .readTree(here.read(".farflow/detached/placement.json"))
                .get("folder")
                .asText();
        Path journal = area.folder().resolve("sites/a/home/" + folder + "/state/journal.sqlite");
        assertThat(Files.readString(journal, ISO_8859_1)).doesNotContain("the 42 reasons");
        assertThat(farflow("cancel").succeeded().out()).contains("The run has stopped");
        assertThat(here.farflow("status").out()).contains("was interrupted");
        assertThat(Files.readString(here.path(".farflow/journal.sqlite"), ISO_8859_1))
                .contains("the 42 reasons");
        awaitNoProcessAt("a");
    }

    @Test
    void aSiteThatCannotDialTheOthersIsRefusedAndCancelEndsAKilledRunsAgents() throws Exception {
        build("--sites", "a,b");
        area.control("block-sites");
        here.workflow("long: {site: b, outputs: [x], run: 'seq 1 500000; echo >\"$here/on\"; sleep 600'}");

        Workspace.Result refused = farflow(here.runArguments("--at", "a"));
        assertThat(refused.exit()).isEqualTo(2);
        assertThat(refused.err()).contains("the login host of site a cannot connect to that of site b");

        Workspace.Running run = startRun();
        here.awaitLine("on");
        // It is too long to come at once, so its start is fetched from the node.
        assertThat(farflow("logs", "long").out())
                .isEqualTo(
                        IntStream.rangeClosed(1, 500000).mapToObj(n -> n + "\n").collect(Collectors.joining()));
        run.process().destroyForcibly().waitFor();
        assertThat(here.farflow("status").out()).contains("farflow cancel stops them");
        assertThat(farflow("cancel").succeeded().out()).contains("They have stopped");
        awaitNoProcessAt("a");
        awaitNoProcessAt("b");
    }
}
