package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** CWL's steps as tasks: their reuse, their sites, and what becomes of their outputs. */
class CwlTest extends WorkspaceTest {
    private static final String TOOL = """
            cwlVersion: v1.2
            class: CommandLineTool
            baseCommand: [sh, -c]
            inputs:
              script: {type: string, inputBinding: {position: 1}}
              data: {type: File, inputBinding: {position: 2}}
            stdout: $(inputs.data.nameroot).out
            outputs:
              out: stdout
              parts: {type: 'File[]', outputBinding: {glob: 'part-*'}}
            """;
    private static final String TWO_STEPS = """
            cwlVersion: v1.2
            class: Workflow
            requirements: {ScatterFeatureRequirement: {}}
            inputs: {samples: 'File[]'}
            outputs: {counts: {type: 'File[]', outputSource: count/out}}
            steps:
              double: {run: tool.cwl, scatter: data, in: {data: samples, script: {default: 'cat "$0" "$0"'}}, out: [out]}
              count: {run: tool.cwl, scatter: data, in: {data: double/out, script: {default: 'wc -c <"$0"'}}, out: [out]}
            """;

    @BeforeEach
    void writeDocuments() throws IOException {
        here.write("cwl/tool.cwl", TOOL);
        here.write("cwl/flow.cwl", TWO_STEPS);
    }

    private void samples(String... paths) throws IOException {
        here.write(
                "job.yml",
                Stream.of(paths)
                        .map(path -> "- {class: File, path: '" + path + "'}\n")
                        .collect(Collectors.joining("", "samples:\n", "")));
    }

    private Workspace.Result cwl(String... options) {
        return here.farflow(
                Stream.concat(Stream.of("cwl", "--outdir", "out", "cwl/flow.cwl", "job.yml"), Stream.of(options))
                        .toArray(String[]::new));
    }

    @Test
    void aNewSampleRerunsNoOtherAndTheUsualCommandsKnowTheSteps() throws IOException {
        here.write("a.txt", "a");
        here.write("b $(x).txt", "bb");
        here.write("c.txt", "ccc");
        samples("b $(x).txt", "c.txt");
        assertThat(here.farflow("plan", "cwl/flow.cwl", "job.yml").succeeded().out())
                .contains("4 tasks");
        assertThat(cwl().succeeded().json().at("/counts/0/basename").asText()).isEqualTo("b $(x).out");
        assertThat(here.read("out/b $(x).out")).isEqualTo("4\n");
        assertThat(here.path("cwl").toFile().list()).containsExactlyInAnyOrder("flow.cwl", "tool.cwl");

        samples("a.txt", "b $(x).txt", "absent.txt");
        assertThat(cwl().err()).contains("job.yml:4: there is no file absent.txt");

        samples("a.txt", "b $(x).txt", "c.txt");
        here.write("cwl/tool.cwl", "# A comment changes no task.\n" + TOOL);
        assertThat(here.farflow("run", "--dry-run", "cwl/flow.cwl", "job.yml")
                        .succeeded()
                        .out())
                .contains("double[a.txt]", "4 would be reused");
        assertThat(cwl().succeeded().err()).contains("2 tasks ran, 4 reused").doesNotContain("in the way");
        assertThat(here.farflow("status", "count[a.txt]").succeeded().out()).contains("count[a.txt]");
        assertThat(here.farflow("lineage", "out/a.out").succeeded().out()).contains("double[a.txt]");
        here.farflow("report").succeeded();

        String made = here.read("out/a.out");
        Files.writeString(here.path("out/a.out"), "edit", StandardOpenOption.APPEND);
        cwl().succeeded();
        assertThat(here.read("out/a.out")).isEqualTo(made);
    }

    @Test
    void samplesThatLieOnlyAtSitesAreWorkedOnThereAndMayBeConfined() throws IOException {
        here.write("north/raw/a.txt", "a".repeat(1_000_000));
        here.write("south/raw/b.txt", "b".repeat(2_000_000));
        samples("raw/a.txt", "raw/b.txt");
        String sites =
                "sites:\n  desk: {slots: 1}\n  north: {slots: 1, data: north}\n  south: {slots: 1, data: south, confine: [raw/b.txt]%s}\n";
        here.sites(sites.formatted(""));
        assertThat(cwl("--sites", "sites.yaml").err()).contains("cwl-steps/count/", "cannot leave");

        here.sites(sites.formatted(", release: [cwl-steps/count]"));
        cwl("--sites", "sites.yaml").succeeded();
        assertThat(here.read("out/a.out") + here.read("out/b.out")).isEqualTo("2000000\n4000000\n");
        assertThat(here.farflow("status", "double[raw/b.txt]").succeeded().out())
                .contains("south");
    }

    @Test
    void aFailureDoesNotQuoteWhatIsConfined() throws IOException {
        here.write("south/raw/b.txt", "secret".repeat(100));
        here.sites("sites: {desk: {slots: 1}, south: {slots: 1, data: south, confine: [raw]}}");
        here.write("name.cwl", """
                cwlVersion: v1.2
                class: CommandLineTool
                requirements: {InitialWorkDirRequirement: {listing: [{entryname: $(inputs.f.contents), entry: x}]}}
                baseCommand: "true"
                inputs: {f: {type: File, loadContents: true, default: {class: File, location: raw/b.txt}}}
                outputs: {}
                """);

        assertThat(here.farflow("cwl", "--sites", "sites.yaml", "name.cwl").err())
                .contains("could not be evaluated")
                .doesNotContain("secret");
    }

    @Test
    void aScatterOverAStepsFilesRerunsOnlyThoseThatChanged() throws IOException {
        here.write("cwl/flow.cwl", """
                cwlVersion: v1.2
                class: Workflow
                requirements: {ScatterFeatureRequirement: {}}
                inputs: {all: File}
                outputs: {lines: {type: 'File[]', outputSource: each/out}}
                steps:
                  split: {run: tool.cwl, in: {data: all, script: {default: 'split -l 1 "$0" part-'}}, out: [parts]}
                  each: {run: tool.cwl, scatter: data, in: {data: split/parts, script: {default: 'rev "$0"'}}, out: [out]}
                """);
        here.write("job.yml", "all: {class: File, location: all}");
        here.write("all", "ab\ncd\n");
        here.sites(TWO_SITES);
        assertThat(here.farflow("plan", "cwl/flow.cwl", "job.yml").succeeded().out())
                .contains("each, which needs");
        cwl("--sites", "sites.yaml").succeeded();

        here.write("all", "ab\nxy\nef\n");
        assertThat(cwl("--sites", "sites.yaml").succeeded().err()).contains("1 reused");
        assertThat(here.read("out/part-aa.out") + here.read("out/part-ab.out") + here.read("out/part-ac.out"))
                .isEqualTo("ba\nyx\nfe\n");
        assertThat(here.path(".farflow/cwl/cwl-steps/split")).doesNotExist();
    }

    @Test
    void anOutputTakesThePlaceOfNeitherAnInputNorAnotherFileOfTheUsers() throws IOException {
        here.write("out/a.out", "input");
        here.write("b.txt", "b");
        here.write("out/b.out", "mine");
        samples("out/a.out", "b.txt");
        Workspace.Result result = cwl("--quiet").succeeded();
        assertThat(result.json().at("/counts/0/path").asText()).endsWith("/out/2/a.out");
        assertThat(here.read("out/a.out") + here.read("out/2/a.out") + here.read("out/b.out"))
                .isEqualTo("input10\n2\n");
        assertThat(Path.of(result.err().strip().replaceFirst(".* moved to ", "")))
                .hasContent("mine");
    }

    @Test
    void aFailedStepPrintsNoOutputsAndKeepsItsFolder() throws IOException {
        here.write("a.txt", "a");
        here.write("job.yml", "{data: {class: File, path: a.txt}, script: 'cat \"$0\" >&2; exit 3'}");
        Workspace.Result result = here.farflow("cwl", "cwl/tool.cwl", "job.yml");
        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("task tool failed", "exit code 3", "| a", "farflow shell");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            tool.cwl | baseCommand:     | baseComand:                              | 2  | tool.cwl:3: unknown key 'baseComand'; did you mean
            tool.cwl | type: File       | type: Fiel                               | 2  | tool.cwl:6: unknown type 'Fiel'; did you mean 'File'
            tool.cwl | .nameroot)       | .nameroot + 1)                           | 2  | tool.cwl:7: $(inputs.data.nameroot + 1) is not a parameter reference
            tool.cwl | .nameroot).out   | .nameroot                                | 2  | tool.cwl:7: the expression $(inputs.data.nameroot lacks
            tool.cwl | stdout: $(       | requirements: {MagicRequirement: {}} #   | 33 | tool.cwl:7: Farflow does not support the requirement Magic
            flow.cwl | double/out       | double/ou                                | 2  | flow.cwl:8: no input or step's output is called 'double/ou'
            flow.cwl | data: samples    | data: count/out                          | 2  | flow.cwl:7: the steps form a cycle
            flow.cwl | data: samples,   | data: {default: 5},                      | 2  | flow.cwl:7: step double: it scatters over data, which is 5
            flow.cwl | scatter: data,   | ``                                       | 2  | flow.cwl:7: data needs the type File, but its source samples has File[]
            flow.cwl | run: tool.cwl    | run: tol.cwl                             | 2  | flow.cwl:7: there is no file
            flow.cwl | run: tool.cwl    | run: flow.cwl                            | 2  | does a workflow run itself?
            flow.cwl | 'File[]'}        | 'File[]', n: int}                        | 2  | flow.cwl:4: the input n has no value, and needs one of type int
            flow.cwl | 'File[]'}        | {type: 'File[]', secondaryFiles: ^.idx}} | 2  | job.yml:1: a.txt lacks its secondary file a.idx
            """)
    void aMistakeIsRefusedWithItsFileAndLine(String file, String right, String wrong, int exit, String message)
            throws IOException {
        here.write("a.txt", "a");
        samples("a.txt");
        here.write("cwl/" + file, here.read("cwl/" + file).replace(right, wrong));
        Workspace.Result result = cwl();
        assertThat(result.err()).contains(message);
        assertThat(result.exit()).isEqualTo(exit);
    }
}
