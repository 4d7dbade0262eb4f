package dev.farflow.internal.sandbox;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.node.StagedFiles;
import dev.farflow.internal.cwl.node.ToolRun;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The folder of a CWL step's task. Its Bash script is written only here, once the values of its inputs can be read. */
final class CwlFolder implements WorkFolder {
    private final EmptyFolder folder;

    private final InPlaceInputs inPlace;
    private final Job job;
    private final StagedFiles files;
    private final CwlPipes pipes;
    private Wire.Start order;
    private @Nullable ToolRun run;
    private @Nullable Path confinedLog;

    CwlFolder(Wire.Start start, SpareFolders spares, InPlaceInputs inPlace, PipeEnds ends) throws IOException {
        this.inPlace = inPlace;
        folder = new EmptyFolder(spares, start);
        job = Job.fromJson(start.getVariablesOrThrow(Job.VARIABLE));
        files = new StagedFiles(folder.path());
        pipes = new CwlPipes(start, job, files, ends);
        Wire.Start.Builder placed = start.toBuilder().clearOutputs();
        job.portsRead().forEach(port -> port.paths().forEach(path -> placed.putPlaces(path, files.placeOfPort(path))));
        for (String output : start.getOutputsList()) {
            placed.addOutputs(files.placeOfPort(output)).putStoredAs(files.placeOfPort(output), output);
        }
        order = placed.build();
    }

    @Override
    public Wire.Start order() {
        return order;
    }

    @Override
    public Path root() {
        return folder.root();
    }

    @Override
    public Path path() {
        return folder.path();
    }

    @Override
    public boolean prepareCommand(@Nullable Path confinedLog) throws IOException, Sandbox.Rejection {
        this.confinedLog = confinedLog;
        for (Wire.File file : order.getStagedList()) {
            files.add(
                    file.getPath(),
                    order.getPlacesOrDefault(file.getPath(), file.getPath()),
                    order.containsOriginals(file.getPath()) ? inPlace.locate(file) : null);
        }
        pipes.stageInputs(folder.path());
        try {
            run = new ToolRun(order.getScript(), job, files);
            Optional<String> script =
                    run.prepare(!order.getSoftware().getRuntime().isEmpty());
            pipes.announceOutputs(run);
            order = order.toBuilder()
                    .setScript(script.orElse(""))
                    .clearVariables()
                    .clearInputs()
                    .build();
            return script.isPresent();
        } catch (IOException | RuntimeException e) {
            throw failure(e);
        }
    }

    @Override
    public void arrangeOutputs() throws IOException, Sandbox.Rejection {
        folder.arrangeOutputs();
        try {
            pipes.closeOutputs(requireNonNull(run));
            run.finish();
        } catch (NoSuchFileException | AccessDeniedException e) {
            throw rejection("an output cannot be read: " + Trees.describe(e));
        } catch (IOException | RuntimeException e) {
            throw failure(e);
        }
    }

    /** A name that the file system refuses is the document's fault. Other faults are thrown as they are, unless they could quote what is confined. */
    private Sandbox.Rejection failure(Exception cause) throws IOException {
        if (cause instanceof CwlException || cause instanceof InvalidPathException) {
            return rejection(String.valueOf(cause.getMessage()));
        } else if (cause instanceof FileSystemException refused) {
            return rejection(Trees.describe(refused));
        } else if (confinedLog != null) {
            return rejection(cause.toString());
        }
        Throwables.throwIfInstanceOf(cause, IOException.class);
        throw (RuntimeException) cause;
    }

    /** A cause may quote values, which must not leave the site if they come from confined files. */
    private Sandbox.Rejection rejection(String cause) throws IOException {
        Wire.AttemptOutcome outcome =
                order.getPipesCount() > 0 ? Wire.AttemptOutcome.UNSTREAMABLE : Wire.AttemptOutcome.BAD_OUTPUT;
        if (confinedLog == null) {
            return new Sandbox.Rejection(outcome, cause);
        }
        Files.writeString(confinedLog, cause + "\n", StandardOpenOption.APPEND);
        return new Sandbox.Rejection(outcome, "its inputs or outputs could not be evaluated; its log says why");
    }

    @Override
    public void close() {
        folder.close(Set.of(files.outdir(), files.tmpdir()));
    }
}
