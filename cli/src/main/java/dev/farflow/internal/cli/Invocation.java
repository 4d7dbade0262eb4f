package dev.farflow.internal.cli;

import dev.farflow.internal.coordinator.CoordinatorService;
import dev.farflow.internal.coordinator.RunHandle;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.LiveView;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** What a command runs in: the current folder, the console, the process's signals and its variables. */
record Invocation(Path folder, Console console, Interrupts interrupts, Map<String, String> environment) {
    private static final CoordinatorService SERVICE = new CoordinatorService();

    Invocation(Path folder, Console console, Interrupts interrupts) {
        this(folder, console, interrupts, System.getenv());
    }

    /** Resolves a path against the folder. In the JVM's own folder it stays relative, so messages show it as typed. */
    Path resolve(Path path) {
        return folder.equals(Path.of("").toAbsolutePath()) ? path : folder.resolve(path);
    }

    /** Submits a run and awaits it. The console shows its progress, and a signal cancels it. */
    RunReport run(StateFolder state, Submission.Loader loader) throws IOException, InterruptedException {
        return run(state, false, loader);
    }

    /** If it is quiet, the console shows only notices. */
    RunReport run(StateFolder state, boolean quiet, Submission.Loader loader) throws IOException, InterruptedException {
        // The run's thread may begin to write at once, and a signal must then wait for it to tidy up.
        interrupts.onSignal(() -> {});
        try (LiveView view = new LiveView(console, quiet);
                RunHandle run = SERVICE.submit(
                        state,
                        () -> {
                            Submission submission = loader.load();
                            view.setTitle(submission.title());
                            return submission;
                        },
                        view)) {
            interrupts.onSignal(run::cancel);
            return run.await();
        }
    }

    static int exitCode(RunReport report) {
        return switch (report.outcome().status()) {
            case SUCCEEDED -> Main.SUCCEEDED;
            case FAILED -> Main.FAILED;
            case CANCELLED -> Main.INTERRUPTED;
        };
    }
}
