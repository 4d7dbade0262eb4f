package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.farflow.internal.sandbox.BashEnvironment;
import dev.farflow.internal.sandbox.Shells;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The environment that a local site's tasks inherit. */
final class TaskEnvironment {
    private TaskEnvironment() {}

    /** This process's environment after the site's {@code setup} has run in the workflow's folder, with {@code module} if a task loads any. */
    static Map<String, String> of(Site site, Workflow workflow) throws IOException {
        boolean loadsModules = workflow.tasksAndExamples()
                .anyMatch(task -> !task.command().software().modules().isEmpty());
        return of(site, workflow.folder(), loadsModules);
    }

    static Map<String, String> of(Site site, Path workflowFolder, boolean loadsModules) throws IOException {
        Map<String, String> own = LoginModules.addTo(Shells.usersEnvironment(), loadsModules || site.setup() != null);
        if (site.setup() == null) {
            return own;
        }
        BashEnvironment environment = new BashEnvironment(own);
        ProcessBuilder bash = environment.bash(
                environment.restoration() + "set -e; eval \"$1\" >&2 </dev/null; command env -0",
                "setup",
                site.setup());
        Process setup = bash.directory(workflowFolder.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String listing = new String(setup.getInputStream().readAllBytes(), UTF_8);
        int status = setup.onExit().join().exitValue();
        if (status != 0 || listing.isEmpty()) {
            throw new BadInputException(
                    site.location(), "the setup of site " + site.name() + " stopped with exit code " + status);
        }
        return Splitter.on('\0')
                .omitEmptyStrings()
                .withKeyValueSeparator(Splitter.on('=').limit(2))
                .split(listing);
    }
}
