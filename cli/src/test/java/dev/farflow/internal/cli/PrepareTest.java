package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Trees;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** What makes a start quick: {@code farflow-prepare}'s cache, and the table of commands. */
class PrepareTest extends WorkspaceTest {
    private static final String FROM_ARCHIVE = " source: shared objects file";

    @Test
    void theCacheIsUsedOnlyWhileItIsWholeAndTheJarsAreUnchanged() throws Exception {
        Path home = Files.createDirectory(here.path("installation"));
        for (String part : new String[] {"bin", "lib", "share"}) {
            Trees.copy(ManualShell.DISTRIBUTION.resolve(part), home.resolve(part));
        }
        Path jar = home.resolve("lib/farflow.jar");
        FileTime asBuilt = Files.getLastModifiedTime(jar);
        here.workflow("t: {outputs: [o], run: echo made > o}");

        assertThat(output(new ProcessBuilder(home + "/bin/farflow-prepare"))).isEmpty();
        assertThat(classesOfARun(home))
                .contains(Main.class.getName() + FROM_ARCHIVE, CommandLine.class.getName() + FROM_ARCHIVE)
                .doesNotContain("org.sqlite.util.OSInfo");

        FileTime prepared = Files.getLastModifiedTime(jar);
        Files.setLastModifiedTime(jar, asBuilt);
        assertThat(classesOfARun(home)).doesNotContain(Main.class.getName() + FROM_ARCHIVE);
        Files.setLastModifiedTime(jar, prepared);

        Path archive = home.resolve("cache/classes.jsa");
        Path half = Files.copy(archive, here.path("half"));
        try (RandomAccessFile open = new RandomAccessFile(half.toFile(), "rw")) {
            open.setLength(open.length() / 2);
        }
        Files.setLastModifiedTime(half, Files.getLastModifiedTime(archive));
        Files.move(half, archive, StandardCopyOption.REPLACE_EXISTING);
        assertThat(classesOfARun(home)).doesNotContain(Main.class.getName() + FROM_ARCHIVE);
    }

    @Test
    void theTableKnowsEachCommandByItsOwnName() {
        assertThat(Subcommands.neededFor("--help"))
                .isNotEmpty()
                .allSatisfy((name, command) -> assertThat(
                                command.getAnnotation(CommandLine.Command.class).name())
                        .isEqualTo(name));
    }

    /** Java's log of where each class came from. The run must succeed, and say nothing of the archive. */
    private String classesOfARun(Path home) throws Exception {
        ProcessBuilder run = new ProcessBuilder(home + "/bin/farflow", "run", "flow.yaml");
        run.environment().put("FARFLOW_JAVA_OPTS", "-Xlog:class+load:file=classes::filecount=0");
        assertThat(output(run)).contains("flow succeeded").doesNotContain("[cds", "archive");
        String log = here.read("classes");
        Files.delete(here.path("classes"));
        return log;
    }

    private String output(ProcessBuilder command) throws Exception {
        Process process = command.directory(here.folder.toFile())
                .redirectErrorStream(true)
                .start();
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(printed).isZero();
        return printed;
    }
}
