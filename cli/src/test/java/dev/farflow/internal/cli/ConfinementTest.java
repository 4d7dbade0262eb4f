package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code confine} and {@code release}, between sites on this machine. */
class ConfinementTest extends WorkspaceTest {
    private static final String SECRET = "Patient Zero";
    private static final String SITES = """
            sites:
              near: {slots: 8, speed: 50}
              clinic: {slots: 1, data: ../study, confine: [raw], release: [stats]}
            """;
    private static final String TASKS = """
            copy: {foreach: raw/$n, inputs: [raw/$n], outputs: [mid/$n], estimate: {time: 10m}, run: 'tee $output <$input'}
            stat: {foreach: raw/$n, inputs: [mid/$n], outputs: [stats/$n], estimate: {time: 10m}, run: 'wc -c <$input >$output'}
            sum: {inputs: [stats/*], outputs: [sum], estimate: {time: 10m}, run: 'cat stats/* | paste -s >sum'}
            """;

    private Workspace outer;

    @BeforeEach
    void putDataAtTheClinic() throws IOException {
        outer = here;
        here = new Workspace(outer.path("work"));
        for (int n = 1; n <= 3; n++) {
            outer.write("study/raw/" + n, SECRET + " " + n + "\n");
        }
        here.sites(SITES.replace("data:", "scratch: ../clinic, data:"));
        here.workflow(TASKS);
    }

    /** All but the clinic's own data and stores are below the workflow's folder. */
    private void assertNothingLeft() throws IOException {
        try (Stream<Path> files = Files.walk(here.folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, ISO_8859_1)).as("%s", file).doesNotContain(SECRET);
            }
        }
    }

    private String refusal(Workspace.Result result) throws IOException {
        assertThat(result.exit()).as(result.err()).isEqualTo(Main.BAD_INPUT);
        assertNothingLeft();
        return result.err();
    }

    @Test
    void whatIsMadeFromAStreamOfConfinedDataIsConfined() throws Exception {
        here.sites(here.read("sites.yaml").replace("slots: 1", "slots: 2"));
        here.workflow("""
                write: {inputs: [raw/1], outputs: [s], streams: [s], run: cat raw/1 >s}
                read: {inputs: [s], outputs: [copy], run: test -p s; tee copy <s}
                stat: {inputs: [copy], outputs: [stats/1], run: wc -c <copy >stats/1}
                """);

        here.run().succeeded();

        assertThat(here.read("stats/1")).isEqualTo("15\n");
        assertThat(here.farflow("get", "copy").err()).contains("is confined");
        assertNothingLeft();
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "random", "locality", "strip-metis", "multi-constraint"})
    void everyStrategyLetsOnlyWhatIsReleasedLeave(String strategy) throws Exception {
        JsonNode report = here.run("--strategy", strategy, "--json").succeeded().json();

        assertThat(here.read("sum")).isEqualTo("15\t15\t15\n");
        assertThat(report.get("crossSiteBytes").asInt()).isEqualTo(9);
        assertNothingLeft();
    }

    @Test
    void planListsWhatWouldLeave() throws Exception {
        String[] plan = {"plan", "flow.yaml", "--sites", "sites.yaml"};

        assertThat(here.farflow(plan).succeeded().out())
                .containsPattern("Would leave clinic: 3 files, .*: stats/1, stats/2, stats/3");
        assertThat(here.farflow(ObjectArrays.concat(plan, "--json")).json().at("/leaving/clinic"))
                .hasSize(3);
    }

    @Test
    void neitherGetNorLogsNorTheReportShowConfinedContent() throws Exception {
        here.workflow(TASKS + "bad: {inputs: [mid/1], outputs: [stats/x], run: 'cat mid/1; false'}");
        Workspace.Result failed = here.run("--keep-going");

        assertThat(failed.exit()).isEqualTo(Main.FAILED);
        assertThat(failed.out() + failed.err()).contains("its log is confined").doesNotContain(SECRET);
        assertThat(here.farflow("logs", "copy[1]").succeeded().out())
                .contains("its log is confined")
                .doesNotContain(SECRET);
        assertThat(here.farflow("get", "stats/1").succeeded().out()).isEqualTo("15\n");
        here.farflow("report").succeeded();
        assertThat(refusal(here.farflow("get", "mid/1"))).contains("mid/1 is confined to site clinic");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            't: {inputs: [mid/1], outputs: [x], run: cp mid/1 x}'                    | ''                                          | the result x, which is made from raw/1 and so confined to site clinic
            't: {site: near, inputs: [mid/1], outputs: [stats/x], run: touch stats/x}' | ''                                        | task t reads mid/1, which is made from raw/1
            ''                                                                       | 'publish: [{files: mid, to: "near:shelf"}]' | publish would take mid/1
            ''                                                                       | 'publish: [{files: mid, to: "s3://b/x"}]'   | publish would take mid/1
            """)
    void whatCannotKeepToTheRuleIsRefusedBeforeAnythingRuns(String task, String more, String message) throws Exception {
        here.workflow(TASKS + task);
        here.sites(here.read("sites.yaml") + more);

        assertThat(refusal(here.run())).contains(message);
        assertThat(outer.path("clinic")).doesNotExist();
    }

    @Test
    void aTaskCannotReadFilesThatAreConfinedToTwoSites() throws Exception {
        outer.write("lab/genes/1", "acgt");
        here.sites(here.read("sites.yaml") + "  lab: {data: ../lab, confine: [genes]}");
        here.workflow("both: {inputs: [raw/1, genes/1], outputs: [stats/x], run: touch stats/x}");

        assertThat(refusal(here.run())).contains("task both reads", "site clinic", "site lab");
    }

    @Test
    void aConfinedTargetIsRefusedThoughItIsMadeAlready() throws Exception {
        here.run().succeeded();

        assertThat(refusal(here.run("mid/2"))).contains("the target mid/2", "cannot be brought here");
    }

    @Test
    void whatWasPublishedAtTheSiteStaysConfinedForTheNextWorkflow() throws Exception {
        String sites = here.read("sites.yaml");
        here.sites(sites + "publish: [{files: mid, to: 'clinic:../study'}]");
        here.run().succeeded();
        assertThat(outer.read("study/mid/1")).contains(SECRET);

        here.sites(sites);
        here.workflow("leak: {inputs: [mid/1], outputs: [x], run: cp mid/1 x}");

        assertThat(refusal(here.run())).contains("the result x", "confined to site clinic");
    }

    @Test
    void descentIsFollowedThroughAPublishedCopy() throws Exception {
        String sites = here.read("sites.yaml");
        here.sites(sites + "publish: [{files: mid, to: 'clinic:../project'}]");
        here.run().succeeded();
        here.sites(sites + "results: stay");
        here.workflow(
                "next: {inputs: ['%s/'], outputs: [x], run: cat $input/1 >x}".formatted(outer.path("project/mid")));
        here.run().succeeded();

        assertThat(refusal(here.farflow("get", "x"))).contains("x is confined");
    }

    @ParameterizedTest
    @ValueSource(strings = {"samples/a", "samples/"})
    void aLinkToAConfinedFileIsConfined(String input) throws Exception {
        Files.createSymbolicLink(
                Files.createDirectory(outer.path("study/samples")).resolve("a"), Path.of("../raw/1"));
        here.workflow("leak: {inputs: [%s], outputs: [x], run: cp samples/a x}".formatted(input));

        assertThat(refusal(here.run())).contains("the result x", "confined to site clinic");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../study/raw/1", "folder/1", "file"})
    void aPathFromTheWorkflowsFolderIntoALocalSitesDataIsConfined(String input) throws Exception {
        Files.createSymbolicLink(here.path("folder"), outer.path("study/raw"));
        Files.createSymbolicLink(here.path("file"), Path.of("../study/raw/1"));
        here.workflow("leak: {inputs: [%s], outputs: [x], run: cp $input x}".formatted(input));

        Workspace.Result result = here.run();

        Files.delete(here.path("file"));
        assertThat(refusal(result)).contains("the result x", "confined to site clinic");
    }

    @Test
    void aRuleUnderTheWrongSiteIsRefused() throws Exception {
        here.sites("sites: {near: {confine: [raw], release: [stats]}, clinic: {data: ../study, scratch: ../clinic}}");

        assertThat(refusal(here.run())).contains("confined to site near, but lies only at site clinic");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Raw", "raw/?", "study/raw", "raw/*.txt"})
    void aMisspeltPatternIsRefusedBeforeTheFilesLeave(String pattern) throws Exception {
        here.sites(here.read("sites.yaml").replace("[raw]", "['" + pattern + "']"));

        assertThat(refusal(here.run())).contains("confines " + pattern + ", which matches nothing", "raw/1");
    }

    @Test
    void aWorkflowMayLeaveTheConfinedFilesAlone() throws Exception {
        outer.write("study/reference", "acgt");
        here.workflow("t: {inputs: [reference], outputs: [x], run: cp reference x}");

        here.run().succeeded();

        assertThat(here.read("x")).isEqualTo("acgt");
    }

    @Test
    void releasingAStepFreesWhatWasMadeFromIt() throws Exception {
        here.workflow("""
                blur: {inputs: [raw/1], outputs: [blurred], run: cut -c1 raw/1 >blurred}
                plot: {inputs: [blurred], outputs: [plot], run: rev blurred >plot}
                """);
        String sites = here.read("sites.yaml");
        here.sites(sites + "results: stay");
        here.run().succeeded();
        here.sites(sites.replace("[stats]", "[blurred]"));

        assertThat(here.run("--json").succeeded().json().at("/tasks/ran").asInt())
                .isZero();
        assertThat(here.read("plot")).isEqualTo("P\n");
    }

    @Test
    void aSideFileWithAConfinedNameFailsItsJob() throws Exception {
        here.sites("sites: {clinic: {scratch: ../clinic, confine: [raw]}}");
        here.write("Makefile", "done:\n\tmkdir -p raw; echo Zero | sed 's/^/Patient /' >raw/9; touch done\n");

        assertThat(here.farflow("run", "Makefile", "--sites", "sites.yaml").err())
                .contains("it wrote raw/9, which is confined");
        assertNothingLeft();
    }

    @Test
    void aListingReadsNeitherAConfinedFileNorWhatWasMadeFromOne() throws Exception {
        here.sites(here.read("sites.yaml") + "publish: [{files: mid, to: 'clinic:../study'}]");
        here.run().succeeded();

        for (String file : List.of("raw/1", "mid/1")) {
            here.write("Makefile", "NAME := $(shell cat " + file + ")\nx:\n\techo $(NAME) >x\n");
            assertThat(refusal(here.farflow("run", "Makefile", "--sites", "sites.yaml")))
                    .contains(file + " is confined");
        }
    }

    @Test
    void aPatternThatMatchesNothingIsPointedOut() throws Exception {
        here.sites(here.read("sites.yaml").replace("[raw]", "[raw, study/raw]"));

        assertThat(here.run().succeeded().err()).contains("site clinic confines study/raw, which matches no file");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Makefile  | all: sum\\nsum: stats/1 stats/2\\n\\tcat $^ >$@\\nstats/%: raw/%\\n\\tmkdir -p stats; tee side.$* <$< >&2; wc -c <$< >$@
            Snakefile | rule sum:\\n  input: "stats/1", "stats/2"\\n  output: "sum"\\n  shell: "cat {input} >{output}"\\nrule stat:\\n  input: "raw/{n}"\\n  output: "stats/{n}"\\n  shell: "tee side.{wildcards.n} <{input} >&2; wc -c <{input} >{output}"
            """)
    void aJobsSideFilesAndLogStayToo(String name, String text) throws Exception {
        here.write(name, text.translateEscapes() + "\n");

        Workspace.Result result =
                here.farflow("run", name, "--sites", "sites.yaml").succeeded();

        assertThat(here.read("sum")).isEqualTo("15\n15\n");
        assertThat(result.out() + result.err()).doesNotContain(SECRET);
        assertNothingLeft();
    }
}
