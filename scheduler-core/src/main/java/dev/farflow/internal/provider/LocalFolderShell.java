package dev.farflow.internal.provider;

import dev.farflow.internal.sandbox.BashEnvironment;
import dev.farflow.internal.sandbox.KeptFolders;
import dev.farflow.internal.site.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Enters a kept folder on this machine, after its site's setup. */
public final class LocalFolderShell implements FolderShell {
    private final Path folder;
    private final Map<String, String> environment;
    private volatile @Nullable Process process;

    public LocalFolderShell(Site site, Path workflowFolder, Path folder) throws IOException {
        this.folder = folder;
        environment = TaskEnvironment.of(site, workflowFolder, true);
    }

    @Override
    public int run(List<String> command) throws IOException, InterruptedException {
        // Job control hands the command the terminal, so that Ctrl-C reaches it and not Farflow.
        String script = Terminal.isInFront() ? "set -m; \"$BASH\" \"$0\" \"$@\"; exit" : "exec \"$BASH\" \"$0\" \"$@\"";
        String[] arguments = Stream.concat(
                        Stream.of(folder.resolve(KeptFolders.ENTER).toString()), command.stream())
                .toArray(String[]::new);
        Process started = new BashEnvironment(environment)
                .bash(script, arguments)
                .inheritIO()
                .start();
        process = started;
        return started.waitFor();
    }

    @Override
    public void hangUp() {
        Process running = process;
        if (running != null) {
            running.descendants().forEach(ProcessHandle::destroy);
            // An interactive Bash ignores SIGTERM.
            running.destroyForcibly();
        }
    }
}
