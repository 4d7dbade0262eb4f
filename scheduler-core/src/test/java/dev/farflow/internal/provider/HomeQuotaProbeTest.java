package dev.farflow.internal.provider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.Logins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scripts stand in for df and the quota commands, in their formats, so this machine's disks do not matter. */
class HomeQuotaProbeTest {
    private static final long GB = 1_000_000_000;
    private static final String HEADING = """
            Disk quotas for user me (uid 1000):
                 Filesystem  blocks   quota   limit   grace   files   quota   limit   grace
            """;

    private Path root;
    private Duration patience = Duration.ofMinutes(1);

    @BeforeEach
    void makeSite(@TempDir Path folder) throws IOException {
        root = folder.toRealPath();
        Files.createDirectory(root.resolve("bin"));
        command("df", """
                echo 'Filesystem Type 1024-blocks Used Available Capacity Mounted on'
                for ((up = 0; up < 3; up++)); do cat "$2/.df" && exit; set -- - "${2%/*}"; done""");
        command("quota", "echo 'Disk quotas for user me (uid 1000): none'");
        mount("home", "nfs", 900 * GB);
    }

    private void mount(String name, String type, long freeBytes) throws IOException {
        Path folder = Files.createDirectories(root.resolve(name));
        Files.writeString(folder.resolve(".df"), "fs0 %s 9 9 %d 9%% %s\n".formatted(type, freeBytes / 1024, folder));
    }

    private void command(String name, String script) throws IOException {
        Path file = Files.writeString(root.resolve("bin/" + name), "#!/bin/bash\n" + script + "\n");
        Files.setAttribute(file, "unix:mode", 0755);
    }

    /** It answers only about the home directory, and fails as quota does for a user who is over a limit. */
    private void quotaCommand(String name, String output) throws IOException {
        command(name, "[[ ${*: -1} == \"$HOME\" ]] && cat <<'END'\n" + output + "END\nexit 1");
    }

    private List<String> warnings(@Nullable String scratch, @Nullable String storage) throws IOException {
        Site local = Platform.local().site(0);
        String setup = "cd '" + root + "'; export HOME=$PWD/home PATH=$PWD/bin:$PATH SCRATCH=$PWD/fast WORK=$PWD/work";
        Site site = new Site(
                0,
                "a",
                local.nodes(),
                local.shapes(),
                1,
                setup,
                scratch,
                null,
                storage,
                ConfinementRule.NONE,
                local.software(),
                null,
                local.location());
        try (Login login = Logins.local()) {
            return HomeQuotaProbe.warnings(site, login, patience);
        }
    }

    private String warning() throws IOException {
        List<String> warnings = warnings(null, null);
        assertThat(warnings).hasSize(1);
        return warnings.get(0);
    }

    @Test
    void aLargeHomeIsFineAndAFullDiskCountsBeforeALargerQuota() throws IOException {
        assertThat(warnings(null, null)).isEmpty();

        mount("home", "ext4", 3 * GB);
        quotaCommand("quota", HEADING + "      /dev/sdb1       0  9000000 9900000               0       0       0\n");
        assertThat(warning())
                .contains(root + "/home/.cache/farflow/stores", "the file system has only 3.00 GB", "df -h");
    }

    @Test
    void theSoftLimitCountsAndAStarMeansThatNothingIsLeft() throws IOException {
        quotaCommand("quota", HEADING + "      /dev/sdb1 1000000  5000000 6000000              12     100     200\n");
        assertThat(warning()).contains("your quota leaves only 4.10 GB");

        quotaCommand("quota", HEADING + """
                files.example.org:/export/home
                                5000400* 5000000 6000000   6days      12       0       0
                """);
        assertThat(warning()).contains("your quota leaves only 0 B");
    }

    @Test
    void lustreMayWrapItsRowAndBracketAFigure() throws IOException {
        mount("home", "lustre", 900 * GB);
        quotaCommand("lfs", """
                Disk quotas for usr 1000 (uid 1000):
                     Filesystem  kbytes   quota   limit   grace   files   quota   limit   grace
                /lustre/cluster/home
                                [2000000]       0 3000000       -     101*    100     200 6d23h59m
                uid 1000 is using default block quota setting
                """);
        assertThat(warning()).contains("your quota leaves only 1.02 GB");
    }

    @Test
    void inGpfsOnlyTheFoldersFilesetCountsWithItsBlocksInDoubtAndItsOwnQuota() throws IOException {
        mount("home", "gpfs", 900 * GB);
        command("mmlsattr", "printf '%s\\n' 'storage pool name:    system' 'fileset name:         homes'");
        String script = """
                columns=version:reserved:reserved:filesystemName:quotaType:id:name:blockUsage:blockQuota:blockLimit
                columns+=:blockInDoubt:blockGrace:filesUsage:filesQuota:filesLimit:filesInDoubt:filesGrace:remarks
                if [[ $1 == -u ]]; then
                  echo mmlsquota:user:HEADER:$columns:fid:filesetname:
                  echo mmlsquota:user:0:1:::fs0:USR:1000:me:1:2:2:0:none:1:0:0:0:none::1:apps:
                  echo mmlsquota:user:0:1:::fs0:USR:1000:me:1000000:4000000:5000000:1000000:none:1:0:0:0:none::2:homes:
                elif [[ $2 == homes ]]; then
                  echo mmlsquota:fileset:HEADER:$columns:
                  echo mmlsquota:fileset:0:1:::fs0:FILESET:2:homes:8000000:0:%d:0:none:1:0:0:0:none::
                fi""";
        command("mmlsquota", script.formatted(0));
        assertThat(warning()).contains("your quota leaves only 2.05 GB");

        command("mmlsquota", script.formatted(9_000_000));
        assertThat(warning()).contains("your quota leaves only 1.02 GB");
    }

    @Test
    void itSuggestsTheFirstFolderThatIsLargeEnoughOrElseTheLargest() throws IOException {
        mount("home", "nfs", 3 * GB);
        mount("fast", "xfs", 2 * GB);
        assertThat(warning()).endsWith("\nscratch: /path/to/scratch/farflow");

        mount("fast", "xfs", 10 * GB);
        mount("work", "xfs", 20 * GB);
        assertThat(warning()).contains("$WORK has 20.0 GB").endsWith("\nscratch: $WORK/farflow");

        mount("fast", "xfs", 60 * GB);
        mount("work", "xfs", 900 * GB);
        assertThat(warning()).endsWith("\nscratch: $SCRATCH/farflow");
        assertThat(warnings("$SCRATCH", root + "/home/kept"))
                .singleElement()
                .asString()
                .endsWith("\nstorage: " + root + "/fast/farflow");
    }

    @Test
    void onlyStoresThatReallyLieInTheHomeDirectoryCount() throws IOException {
        mount("home", "nfs", 3 * GB);
        mount("home2", "nfs", 3 * GB);
        Files.createSymbolicLink(root.resolve("home/link"), root.resolve("home2"));

        for (String inside : List.of("~", "~/a b", "new/er", "${HOME}/x")) {
            assertThat(warnings(inside, "hdfs:///farflow")).as(inside).hasSize(1);
        }
        for (String outside : List.of("~/link/x", "$HOME/../home2", "$SET_ONLY_IN_JOBS/x")) {
            assertThat(warnings(outside, null)).as(outside).isEmpty();
        }
        assertThat(warnings(null, root + "/home2")).isEmpty();
    }

    @Test
    void aCommandThatHangsIsNamed() throws IOException {
        patience = Duration.ofSeconds(3);
        command("quota", "exec sleep 600");

        assertThat(warning()).contains("'quota -v -f " + root + "/home' gave no answer in 3 s");
    }
}
