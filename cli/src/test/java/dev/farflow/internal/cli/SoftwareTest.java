package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** With the real apptainer, micromamba and modules. The images and the conda channel are made here, so no network is used. */
@Tag("servers")
class SoftwareTest extends WorkspaceTest {
    private void bash(String script) throws Exception {
        Process process = new ProcessBuilder("bash", "-ec", script)
                .directory(here.folder.toFile())
                .redirectErrorStream(true)
                .start();
        String said = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(said).isZero();
    }

    private void makeImage() throws Exception {
        assumeTrue(Workspace.hasProgram("apptainer"));
        bash("""
                mkdir -p image/{bin,etc,proc,sys,dev,tmp}
                programs=(/bin/{bash,cat,sleep})
                cp -L --parents "${programs[@]}" $(ldd "${programs[@]}" | grep -o '/[^ :]*\\.so[^ ]*' | sort -u) image
                ln -s bash image/bin/sh
                touch image/etc/{passwd,group}
                echo one >image/version
                """);
    }

    /** Its one package has the command greet, and a script that counts how often it is installed. */
    private String makeChannel() throws Exception {
        assumeTrue(Workspace.hasProgram("micromamba"));
        bash("""
                mkdir -p package/{bin,info} channel/noarch
                printf '#!/bin/sh\\necho hello\\n' >package/bin/greet
                printf '#!/bin/sh\\necho >>%s/built\\n' "$PWD" >package/bin/.greet-post-link.sh
                chmod +x package/bin/{greet,.greet*}
                record='{"name": "greet", "version": "1", "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}'
                echo "$record" >package/info/index.json
                printf 'bin/%s\\n' greet .greet-post-link.sh >package/info/files
                tar -C package -cjf channel/noarch/greet-1-0.tar.bz2 bin info
                echo '{"packages": {"greet-1-0.tar.bz2": '"$record}}" >channel/noarch/repodata.json
                """);
        here.sites("sites: {here: {slots: 2, software: %s}}".formatted(here.path("software")));
        return "channels: ['%s', nodefaults]\ndependencies: [greet]\n"
                .formatted(here.path("channel").toUri());
    }

    private Workspace.Result runAlone(String... arguments) throws Exception {
        return here.start(
                        Map.of(
                                "CONDA_PKGS_DIRS",
                                here.path("packages").toString(),
                                "CONDARC",
                                here.write("condarc", "channels: []").toString(),
                                "HOME",
                                here.path("home").toString()),
                        arguments)
                .finish();
    }

    @Test
    void aStreamIsAPipeInAContainerToo() throws Exception {
        makeImage();
        here.sites("sites: {a: {slots: 2}}");
        here.workflow("""
                write: {container: image/, outputs: [s], streams: [s], run: cat /version >s}
                read: {container: image/, inputs: [s], outputs: [o], run: test -p s; cat s >o}
                """);

        here.run().succeeded();

        assertThat(here.read("o")).isEqualTo("one\n");
    }

    @Test
    void aTaskRunsInItsImageAndAgainWhenThatChanges() throws Exception {
        makeImage();
        bash("apptainer --silent build tool.sif image");
        here.write("in", "given\n");
        here.workflow("""
                folder: {container: image/, inputs: [in], outputs: [x], run: cat /version in >x}
                file: {container: tool.sif, inputs: [in], outputs: [y], run: cat /version in >y}
                """);
        here.run().succeeded();
        here.write("image/version", "two\n");

        here.run().succeeded();

        assertThat(here.read("x")).isEqualTo("two\ngiven\n");
        assertThat(here.read("y")).isEqualTo("one\ngiven\n");
    }

    @Test
    void aFailedTasksFolderIsEnteredInItsContainer() throws Exception {
        makeImage();
        here.write("in", "given\n");
        here.workflow("t: {container: image/, inputs: [in], outputs: [x], run: 'cat /version $input; exit 3'}");
        here.run();

        Workspace.Result again = runAlone("shell", "t", "--", "rerun");

        assertThat(again.out()).isEqualTo("one\ngiven\n");
        assertThat(again.exit()).isEqualTo(3);
    }

    @Test
    void aTimeoutKillsWhatIsInsideTheContainer() throws Exception {
        makeImage();
        String seconds = "600." + ProcessHandle.current().pid();
        here.workflow(
                "t: {container: image/, timeout: 8s, outputs: [x], run: 'set -m; sleep %s & echo inside; sleep %s'}"
                        .formatted(seconds, seconds));

        assertThat(here.run().err()).contains("inside");

        Workspace.await(
                "both have ended",
                () -> ProcessHandle.allProcesses()
                        .noneMatch(process ->
                                process.info().commandLine().orElse("").contains(seconds)));
    }

    @Test
    void aMissingRuntimeIsRefusedBeforeAnyTaskRuns() throws Exception {
        here.workflow("""
                plain: {outputs: [x], run: touch "$here/ran" x}
                boxed: {container: tool.sif, inputs: [x], outputs: [y], run: touch y}
                """);
        here.write("tool.sif", "");

        Workspace.Result result =
                here.start(Map.of("PATH", "/usr/bin:/bin"), here.runArguments()).finish();

        assertThat(result.err()).contains("task boxed needs apptainer or singularity");
        assertThat(here.path("ran")).doesNotExist();
    }

    @Test
    void anEnvironmentIsBuiltOnceForAllTasksAndRunsAndServesASnakefileToo() throws Exception {
        String environment = makeChannel();
        here.write("env.yaml", environment);
        here.workflow("t: {foreach: {n: [1, 2, 3]}, conda: env.yaml, outputs: [o$n], run: greet >$output}");
        here.write("snake/envs/greet.yaml", "\uFEFF" + environment.replace("\n", "\r\n"));
        here.write(
                "snake/Snakefile",
                "rule say:\n    output: 'said'\n    conda: 'envs/greet.yaml'\n    shell: 'greet > {output}'\n");

        runAlone(here.runArguments()).succeeded();
        runAlone("run", "snake/Snakefile", "--sites", "sites.yaml").succeeded();

        assertThat(List.of(here.read("o1"), here.read("o3"), here.read("snake/said")))
                .containsOnly("hello\n");
        assertThat(here.read("built")).isEqualTo("\n");

        here.write("snake/Snakefile", here.read("snake/Snakefile").replace("greet > {output}", "greet; false"));
        runAlone("run", "snake/Snakefile", "--sites", "sites.yaml");
        assertThat(runAlone("shell", "say", "--state", "snake/.farflow", "--", "rerun")
                        .out())
                .contains("hello");
    }

    @Test
    void anEnvironmentThatCannotBeBuiltFailsItsTaskInTheBuildersWords() throws Exception {
        here.write("env.yaml", makeChannel().replace("[greet]", "[absent]"));
        here.workflow("t: {conda: env.yaml, outputs: [x], run: touch x}");

        assertThat(runAlone(here.runArguments()).err()).contains("task t cannot run at site here", "absent");
    }

    @Test
    void modulesAreLoadedForTheirTaskAloneAndAMissingOneFailsIt() throws Exception {
        here.write("modules/tool/1", "#%Module\nsetenv TOOL first\n");
        here.sites("sites: {here: {setup: 'source /usr/share/modules/init/bash; module use %s'}}"
                .formatted(here.path("modules")));
        here.workflow("""
                with: {modules: tool/1, outputs: [x], run: echo $TOOL >x}
                without: {inputs: [x], outputs: [y], run: 'echo $(<x) ${TOOL:-none} >y'}
                wrong: {modules: [tool/1, tool/2], outputs: [z], run: touch z}
                """);

        assertThat(here.run("--keep-going").err()).contains("task wrong failed", "tool/2");
        assertThat(here.read("y")).isEqualTo("first none\n");
        assertThat(runAlone("shell", "wrong", "--", "printenv", "TOOL")
                        .succeeded()
                        .out())
                .isEqualTo("first\n");
    }

    @Test
    void tasksThatRunTogetherHaveGpusOfTheirOwn() throws Exception {
        here.sites("sites: {here: {slots: 3, resources: {gpu: 3}}}");
        here.workflow("""
                pair: {resources: {gpu: 2}, outputs: [x], run: &meet 'touch "$here/at-$output"; until [[ -e $here/at-x && -e $here/at-y ]]; do sleep 0.05; done; echo -n $CUDA_VISIBLE_DEVICES >$output'}
                one: {resources: {gpu: 1}, outputs: [y], run: *meet}
                none: {outputs: [z], run: *meet}
                """);

        here.run().succeeded();

        assertThat((here.read("x") + "," + here.read("y")).split(",")).containsExactlyInAnyOrder("0", "1", "2");
        assertThat(here.read("z")).isEmpty();
    }
}
