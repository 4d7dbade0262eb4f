package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Sites whose logins are set up as real clusters' are. */
class RemoteEnvironmentTest extends TestbedTest {
    private Path atSite(String name, String text) throws IOException {
        Path file = area.folder().resolve("sites/a/home").resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file;
    }

    @Test
    void setupHasTheLastWordInAHardenedLoginAndTasksFindModule() throws Exception {
        build("--sites", "a");
        for (String version : new String[] {"old", "one", "two"}) {
            atSite(version + "/tool", "#!/bin/sh\necho " + version);
        }
        Path noexec = area.mountTmpfs("a", "noexec");
        atSite("startup", "echo Hello; PATH=~/old:$PATH; cd /; set -euC; readonly TMOUT=1");
        atSite(".bashrc", """
                echo Welcome
                export PATH=~/old:$PATH TMOUT=1 BASH_ENV=~/startup _JAVA_OPTIONS=-XX:+UseParallelGC
                export JAVA_TOOL_OPTIONS='-Xms2g -XX:+UseG1GC -Djava.io.tmpdir=%s'
                """.formatted(noexec));
        atSite(".bash_profile", """
                export APPS=~
                prepend() { PATH=$APPS/$1:$PATH; }
                module() { prepend "$2"; }
                read -rp 'Accept the terms? '
                exec sh
                """);
        atSite("tools.sh", "module load one");
        here.sites("sshConfig: %s/ssh_config\nsites: {a: {ssh: a, scratch: %s, setup: source tools.sh}}"
                .formatted(area.folder(), noexec));
        here.workflow("""
                t:
                  outputs: [o]
                  run: |
                    tool >o
                    module load two
                    tool >>o
                    printenv TMOUT _JAVA_OPTIONS JAVA_TOOL_OPTIONS >>o
                """);
        run();

        assertThat(here.read("o").lines())
                .containsExactly(
                        "one", "two", "1", "-XX:+UseParallelGC", "-Xms2g -XX:+UseG1GC -Djava.io.tmpdir=" + noexec);
    }

    @Test
    void aLoginHostIsNoComputeNodeUntilTheSitesFileSaysWhereTasksGo() throws Exception {
        build("--sites", "a", "--slurm", "a");
        String start = "sshConfig: " + area.folder() + "/ssh_config\nsites: {a: {ssh: a";
        here.workflow("t: {outputs: [o], run: 'echo $HOSTNAME $(squeue --noheader --format=%l) >o'}");
        here.sites(start + "}}");

        Workspace.Result refused = startRun().finish();
        assertThat(refused.exit()).isEqualTo(2);
        assertThat(refused.out() + refused.err()).contains("sites.yaml:2", "Slurm answers", "slurm: {", "slots: ");
        Workspace.Result checked = start("sites", "check").finish();
        assertThat(checked.exit()).isEqualTo(1);
        assertThat(checked.out()).contains("a: FAILED", "Slurm answers");

        here.sites(start + ", slots: 1}}");
        run();
        assertThat(here.read("o")).isEqualTo("a\n");
        here.sites(start + ", slurm: {time: 1-12}}}");
        run("--force", "t");
        assertThat(here.read("o")).matches("a[12] 1-12:00:00\n");
    }

    @Test
    void aLoginThatOutlastsATlsHandshakeStillReachesTheSitesData() throws Exception {
        build("--sites", "a");
        atSite("archive/in", "far\n");
        // Each login is slow while a gateway that only looks at the data is up. Its folder ends in a token.
        atSite(".bashrc", "compgen -G ~/'.cache/farflow/runs/*-a-*/address' && sleep 11");
        amendSites("ssh: 'a'", "ssh: a\n    data: archive");
        here.workflow("t: {inputs: [in], outputs: [o], run: cp in o}");
        run();

        assertThat(here.read("o")).isEqualTo("far\n");
    }

    @Test
    void aGatewayThatEndsIsReportedWithItsCause() throws Exception {
        build("--sites", "a");
        here.workflow("t: {outputs: [o], run: touch o}");
        String endGateway = """
                if read -r _ pid _ < <(cat .cache/farflow/runs/*/address); then
                  kill -%s $pid
                  while grep -q . /proc/$pid/cmdline; do sleep 0.05; done
                fi
                """;

        atSite(".bashrc", endGateway.formatted("TERM"));
        assertThat(start(here.runArguments()).finish().err())
                .contains("site a: Farflow's process on the login host has ended: it was told to stop by a signal");
        atSite(".bashrc", endGateway.formatted("KILL"));
        assertThat(start(here.runArguments()).finish().err()).contains("has ended: it was killed or it crashed");
        atSite(".bashrc", "");
        amendSites("ssh: 'a'", "ssh: a\n    java: " + atSite("java", "#!/bin/sh\nexit 9"));
        assertThat(start(here.runArguments()).finish().err()).contains("ended with exit code 9, and printed nothing");
    }

    @Test
    void aNewScratchFolderStaysOpenToOthersAndAllThatIsKeptAtTheSiteIsPrivate() throws Exception {
        build("--sites", "a");
        Path common = Files.setAttribute(Files.createDirectory(here.path("common")), "unix:mode", 01777);
        amendSites(area.folder() + "/scratch", common + "/lab/farflow");
        here.workflow("t: {outputs: [o], run: find ~/.cache/farflow -maxdepth 2 -perm /077 >o}");
        run();

        assertThat(here.read("o")).isEmpty();
        SharedScratchTest.assertSharedWithOnePrivatePart(common.resolve("lab/farflow"));
    }
}
