package dev.farflow.internal.sandbox;

import static dev.farflow.internal.shell.ShellQuote.quoteOnOneLine;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Starts a task in a mount namespace of its own, in which files under the site's data are bound read-only into its
 * sandbox. They then look like the plain files that they are, and no command can change them.
 */
final class ReadOnlyMounts {
    /** One file or directory, and the empty one on which it is mounted. */
    record Bind(Path source, Path target) {}

    /** As a slave, the namespace still gets what the automounter mounts later. */
    private static final String NAMESPACE = "unshare --mount --propagation slave";

    private static final Pattern SPECIAL = Pattern.compile("[ \t\n\\\\]");

    private final String enter;
    private final String leave;

    private ReadOnlyMounts(String enter, String leave) {
        this.enter = enter;
        this.leave = leave;
    }

    /** Tries each way out in the folder. Empty if the system allows none. */
    static Optional<ReadOnlyMounts> find(Path folder, BashEnvironment environment) throws IOException {
        Path self = Path.of("/proc/self");
        List<ReadOnlyMounts> ways = List.of(
                new ReadOnlyMounts(NAMESPACE, ""),
                // Only root may mount, so a user is root in one user namespace, and is themselves again in a second.
                new ReadOnlyMounts(
                        NAMESPACE + " --map-root-user",
                        "unshare --map-user=" + Files.getAttribute(self, "unix:uid") + " --map-group="
                                + Files.getAttribute(self, "unix:gid")));
        Path trial = Files.createTempDirectory(folder, "mounts");
        try {
            Bind bind = new Bind(
                    Files.writeString(trial.resolve("source"), "there"), Files.createFile(trial.resolve("target")));
            Path table = Files.writeString(trial.resolve("table"), table(List.of(bind)));
            Path script = Files.writeString(trial.resolve("script"), "[[ $(<target) == there ]] && ! (: >>target)");
            for (ReadOnlyMounts way : ways) {
                ProcessBuilder bash = environment.bash(way.command(table, script, Path.of("/dev/null")), "farflow");
                if (bash.directory(trial.toFile()).start().onExit().join().exitValue() == 0) {
                    return Optional.of(way);
                }
            }
            return Optional.empty();
        } finally {
            Trees.tidyAway(trial);
        }
    }

    /** Bash that becomes the script, once the table's mounts are in place. If they cannot be made, the log says why. */
    String command(Path table, Path script, Path log) {
        return "exec " + enter + " \"$BASH\" --norc -c 'command mount -n -c -a -T \"$1\" && exec " + leave
                + " \"$BASH\" \"$2\"' farflow " + quoteOnOneLine(table.toString()) + " "
                + quoteOnOneLine(script.toString()) + " 2>>" + quoteOnOneLine(log.toString()) + "\n";
    }

    /** Words that run the command which follows them, once the table's mounts are in place. */
    String prefix(Path table) {
        return enter + " \"$BASH\" --norc -c 'command mount -n -c -a -T \"$0\" && exec " + leave + " \"$@\"' "
                + quoteOnOneLine(table.toString());
    }

    /** In the form of {@code /etc/fstab}, so that one process makes all the mounts. */
    static String table(List<Bind> binds) throws IOException {
        Map<Path, Boolean> noExec = new HashMap<>();
        for (String line : new String(Files.readAllBytes(Path.of("/proc/self/mounts")), UTF_8)
                .lines()
                .toList()) {
            List<String> fields = Splitter.on(' ').splitToList(line);
            noExec.put(Path.of(fields.get(1)), fields.get(3).contains("noexec"));
        }
        StringBuilder table = new StringBuilder();
        for (Bind bind : binds) {
            String source = escape(bind.source());
            Path mount = Path.of(source);
            while (!noExec.containsKey(mount) && mount.getParent() != null) {
                mount = mount.getParent();
            }
            // In a user namespace, the new mount must keep every restriction of the old.
            table.append(source + " " + escape(bind.target()) + " none "
                    + (bind.source().equals(bind.target()) ? "rbind" : "bind") + ",ro,nosuid,nodev"
                    + (noExec.getOrDefault(mount, false) ? ",noexec" : "") + "\n");
        }
        return table.toString();
    }

    private static String escape(Path path) {
        return SPECIAL.matcher(path.toString())
                .replaceAll(
                        special -> "\\\\%03o".formatted((int) special.group().charAt(0)));
    }
}
