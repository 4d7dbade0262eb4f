package dev.farflow.internal.sandbox;

import static dev.farflow.internal.shell.ShellQuote.quoteOnOneLine;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.software.TaskSoftware;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * Writes the scripts by which a kept folder is entered. They need no Java, so they also work on a login host that
 * only sees the folder. Their variables may be secrets, so only the user can read them.
 *
 * <ul>
 *   <li>{@code enter} brings the inputs back, and starts {@code session} in the task's container or mounts.
 *   <li>{@code session} reads {@code environment} and {@code variables}, and serves the user.
 *   <li>{@code rerun} runs the task's {@code command}.
 * </ul>
 */
final class EntryScripts {
    private static final FileAttribute<?> PRIVATE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    /** Copying this much takes long enough to be worth a word. */
    private static final long MANY_BYTES = 500_000_000;

    private final FailedAttempt attempt;
    private final Wire.Start order;
    private final Path folder;
    private final Path work;
    private final Path workingFolder;

    EntryScripts(FailedAttempt attempt, Path folder) {
        this.attempt = attempt;
        this.folder = folder;
        order = attempt.order();
        work = folder.resolve(KeptFolders.WORK);
        workingFolder = attempt.movedTo(work, attempt.folder().path());
    }

    void write() throws IOException {
        TaskSoftware software = attempt.software();
        StringJoiner environment = new StringJoiner("\n", software.activationForUser(folder) + "\n", "\n");
        TaskScript.addExports(environment, order, software);
        write(
                "environment",
                environment.add("builtin cd " + quote(workingFolder)).toString());

        StringJoiner variables = new StringJoiner(
                "\n", software.hasContainer() ? "" : attempt.environment().restoration(), "\n");
        TaskScript.addVariables(variables, order, write("inputs", TaskScript.inputsFile(order)));
        write("variables", variables.toString());

        write("command", order.getScript() + "\n");
        if (attempt.confined()) {
            write(KeptFolders.CONFINED, "");
        }
        String kept = "__farflow_kept=" + quote(folder) + "\n";
        write("rerun", kept + "__farflow_start_in=" + quote(workingFolder) + "\n" + resource("rerun.sh"));
        write("session", kept + resource("session.sh"));
        write(
                KeptFolders.ENTER,
                attempt.environment().startup() + "\n" + kept
                        + "__farflow_former=" + quote(attempt.folder().root()) + "\n"
                        + "__farflow_slow=" + (KeptInputs.linkedBytes(attempt) > MANY_BYTES ? "yes" : "") + "\n"
                        + launcher() + resource("enter.sh"));
    }

    private String launcher() throws IOException {
        List<ReadOnlyMounts.Bind> binds = attempt.inPlace().binds().stream()
                .map(bind -> new ReadOnlyMounts.Bind(bind.source(), attempt.movedTo(work, bind.target())))
                .toList();
        if (attempt.software().hasContainer()) {
            List<TaskSoftware.Mount> mounts = new ArrayList<>(
                    List.of(new TaskSoftware.Mount(work, attempt.folder().root(), true)));
            binds.forEach(bind -> mounts.add(new TaskSoftware.Mount(bind.source(), bind.target(), false)));
            return attempt.software().launcherForUser("__farflow_bash", folder, workingFolder, mounts);
        }
        String plain = "__farflow_bash=(\"$BASH\")\n";
        if (binds.isEmpty()) {
            return plain;
        }
        Path table = write("mount-table", ReadOnlyMounts.table(binds));
        return plain + "__farflow_mounting=("
                + attempt.inPlace().mounts().orElseThrow().prefix(table) + ")\n";
    }

    private Path write(String name, String text) throws IOException {
        return Files.write(Files.createFile(folder.resolve(name), PRIVATE), text.getBytes(UTF_8));
    }

    private static String resource(String name) throws IOException {
        return Resources.toString(Resources.getResource(EntryScripts.class, name), UTF_8);
    }

    private static String quote(Path path) {
        return quoteOnOneLine(path.toString());
    }
}
