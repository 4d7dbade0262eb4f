package dev.farflow.internal.cli;

import static java.util.Objects.requireNonNull;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import dev.farflow.internal.coordinator.RunHandle;
import dev.farflow.internal.coordinator.RunOutline;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Sources;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.coordinator.WorkflowLoader;
import dev.farflow.internal.cwl.document.CwlDocument;
import dev.farflow.internal.cwl.document.UnsupportedFeatureException;
import dev.farflow.internal.cwl.graph.CwlWorkflow;
import dev.farflow.internal.cwl.result.OutputFolder;
import dev.farflow.internal.cwl.result.OutputObject;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Locations;
import dev.farflow.internal.format.CwlFormat;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.FailureText;
import dev.farflow.internal.output.RunText;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.SitesFile;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The {@code cwl-runner} interface. Standard output has the output object and nothing else. */
@CommandLine.Command(name = "cwl", description = "Runs a CWL tool or workflow, and prints its output object.")
final class CwlCommand implements Subcommand {
    private static final int UNSUPPORTED = 33;

    @CommandLine.Parameters(
            index = "0",
            paramLabel = "PROCESS",
            description = "The CWL document, which #ID may follow.")
    Path process;

    @CommandLine.Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "JOB",
            description = "The inputs, in YAML or JSON.")
    @Nullable
    Path job;

    @CommandLine.Option(
            names = "--outdir",
            paramLabel = "DIR",
            description = "Where the output files go (default: the current folder).")
    Path outdir = Path.of("");

    @CommandLine.Option(names = "--quiet", description = "Print no progress and no summary, only warnings and errors.")
    boolean quiet;

    @CommandLine.Option(names = "--sites", paramLabel = "FILE", description = "The sites file.")
    @Nullable
    Path sites;

    @CommandLine.Option(
            names = "--strategy",
            paramLabel = "NAME",
            completionCandidates = PlanningOptions.Strategies.class,
            description = "One of ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
    String strategy = PlanOptions.DEFAULT_STRATEGY;

    @CommandLine.Option(names = "--no-container", description = "Ignore DockerRequirement where it is a hint.")
    boolean noContainer;

    @CommandLine.Option(
            names = {"-k", "--keep-going"},
            description = "After a failure, run everything that does not depend on it.")
    boolean keepGoing;

    @CommandLine.Mixin
    StateOption stateOption;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        Console console = invocation.console();
        Consumer<String> warnings = ReadOptions.onceEach(warning -> console.error("warning: " + warning));
        try {
            return run(
                    CwlDocument.read(
                            resolve(invocation, process),
                            job == null ? null : resolve(invocation, job),
                            !noContainer,
                            warnings),
                    invocation,
                    warnings);
        } catch (UnsupportedFeatureException e) {
            console.error(String.valueOf(e.getMessage()));
            return UNSUPPORTED;
        } catch (CwlException e) {
            console.error(String.valueOf(e.getMessage()));
            return Main.FAILED;
        }
    }

    /** Other programs that call a {@code cwl-runner} may give it file URIs. */
    private static Path resolve(Invocation invocation, Path given) {
        String text = given.toString();
        return invocation.resolve(
                text.startsWith("file:/") ? Path.of(Locations.path(text.substring("file:".length()))) : given);
    }

    private int run(CwlDocument document, Invocation invocation, Consumer<String> warnings)
            throws IOException, InterruptedException {
        StateFolder state = stateOption.state(invocation.folder(), invocation);
        Path target = invocation.resolve(outdir).toAbsolutePath();
        if (Files.exists(target) && !(Files.isDirectory(target) && Files.isWritable(target))) {
            throw new BadInputException(
                    "--outdir must name a folder that you can write to, and " + target + " is none");
        }
        Platform platform = sites == null ? Platform.local() : SitesFile.read(invocation.resolve(sites));
        if (!platform.resultsComeHome()
                || platform.resultsUri() != null
                || !platform.publications().isEmpty()) {
            throw new BadInputException(
                    "farflow cwl puts the outputs in --outdir; take results and publish out of " + sites);
        }
        AtomicReference<CwlWorkflow> latest = new AtomicReference<>();
        WorkflowLoader loader = new WorkflowLoader(
                document.folder().path(), state, ReadOptions.DEFAULT.withWarnings(warnings), options -> {
                    CwlWorkflow expanded = CwlFormat.expand(document, options);
                    latest.set(expanded);
                    return expanded.workflow();
                });
        PlanOptions planning = new PlanOptions(strategy, PlanOptions.DEFAULT_SEED, PlanOptions.DEFAULT_SLACK, true);
        AtomicReference<Submission> submission = new AtomicReference<>();
        FutureTask<JsonObject> delivery =
                new FutureTask<>(() -> deliver(document, requireNonNull(latest.get()), state, target, invocation));
        RunReport report = invocation.run(state, quiet, () -> {
            Submission loaded = loader.submission(platform, planning, workflow -> {})
                    .deliveringTo(state.cwlResults())
                    .keepingGoing(keepGoing)
                    .thenRunning(delivery);
            submission.set(loaded);
            return loaded;
        });
        Console console = invocation.console();
        FailureText.of(report).forEach(console::error);
        if (quiet) {
            report.remarks().forEach(remark -> warnings.accept(remark.message()));
        } else {
            RunOutline whole = RunOutline.of(requireNonNull(submission.get()).problem());
            // The output object says where the results are.
            console.note(RunText.summary(
                    new RunOutline(whole.workflow(), whole.sites(), whole.guessedTasks(), List.of(), List.of(), null),
                    report));
        }
        if (Invocation.exitCode(report) == Main.SUCCEEDED) {
            JsonObject outputs = RunHandle.valueOf(delivery);
            console.out()
                    .println(new GsonBuilder()
                            .serializeNulls()
                            .disableHtmlEscaping()
                            .setPrettyPrinting()
                            .create()
                            .toJson(outputs));
        }
        return Invocation.exitCode(report);
    }

    private JsonObject deliver(
            CwlDocument document, CwlWorkflow expanded, StateFolder state, Path target, Invocation invocation)
            throws IOException {
        Sources sources = new Sources()
                .add(state.path(), "Farflow's state")
                .add(sites == null ? null : invocation.resolve(sites), "the sites file")
                .addInputs(expanded.workflow());
        document.files().forEach(file -> sources.add(file, "a document"));
        OutputObject object = new OutputObject(state.cwlResults(), expanded.workflow());
        JsonObject outputs = object.of(document.process(), expanded.outputs());
        Path setAside = state.path()
                .resolve("replaced")
                .resolve(Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
        new OutputFolder(target, object, sources.overlapping(), setAside, invocation.console()::error).receive(outputs);
        return outputs;
    }
}
