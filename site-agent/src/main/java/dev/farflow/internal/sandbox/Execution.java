package dev.farflow.internal.sandbox;

import com.google.common.collect.Iterables;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.LayerEntry;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.software.NodeSoftware;
import dev.farflow.internal.software.TaskSoftware;
import dev.farflow.internal.store.Store;
import dev.farflow.internal.store.StoreLayout;
import dev.farflow.internal.view.Views;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One attempt on a node, from staging its inputs to storing its outputs. {@link #run} blocks; any thread may stop it. */
public final class Execution {
    /** The failures that are the command's own, and so worth a look at its folder. */
    public static final Set<Wire.AttemptOutcome> COMMANDS_FAULTS = Set.of(
            Wire.AttemptOutcome.COMMAND_FAILED,
            Wire.AttemptOutcome.TIMED_OUT,
            Wire.AttemptOutcome.BAD_OUTPUT,
            Wire.AttemptOutcome.CHANGED_INPUT);

    private final Wire.Start start;
    private final Store store;
    private final Shells shells;
    private final Views views;
    private final Path logs;
    private final InPlaceInputs inPlace;
    private final NodeSoftware software;
    private final PipeEnds pipes;
    private final Wire.AttemptEnded.Builder report = Wire.AttemptEnded.newBuilder();
    /** Set once the command has been started. */
    private @Nullable FailedAttempt ifItFails;

    private @Nullable Shell shell;
    private Wire.AttemptOutcome interruption = Wire.AttemptOutcome.NODE_FAULT;
    private boolean stopped;
    private volatile @Nullable TaskLog liveLog;

    public Execution(
            Wire.Start start,
            Store store,
            Shells shells,
            Views views,
            DataFolder data,
            Path logs,
            NodeSoftware software) {
        this.software = software;
        inPlace = new InPlaceInputs(data, start);
        this.views = views;
        this.start = shells.withInherited(start);
        this.store = store;
        this.shells = shells;
        this.logs = logs;
        pipes = new PipeEnds(start, shells.pipes(), store, this::isStopped);
    }

    public Wire.AttemptEnded run(ScheduledExecutorService timer, KeptFolders kept) {
        long began = System.nanoTime();
        try (pipes) {
            if (BuiltinTask.carriesOut(start)) {
                report.addAllOutputs(new BuiltinTask(start, store, inPlace).run(descentOfOutputs(), this::isStopped))
                        .setOutcome(Wire.AttemptOutcome.SUCCEEDED);
            } else {
                runInSandbox(timer, kept);
            }
        } catch (Sandbox.Rejection e) {
            report.setOutcome(store.exists() ? e.outcome : Wire.AttemptOutcome.NODE_FAULT)
                    .setCause(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            report.setOutcome(Wire.AttemptOutcome.NODE_FAULT).setCause(Trees.describe(e));
        }
        return report.setId(start.getId())
                .setSeconds((System.nanoTime() - began) / 1e9)
                .build();
    }

    private void runInSandbox(ScheduledExecutorService timer, KeptFolders kept) throws IOException, Sandbox.Rejection {
        Wire.Start order = withoutImage();
        try (WorkFolder folder = folderFor(order);
                Sandbox sandbox = new Sandbox(store, folder, inPlace)) {
            try {
                runIn(folder, sandbox, timer);
                kept.discard(start);
            } catch (Sandbox.Rejection e) {
                if (ifItFails != null && COMMANDS_FAULTS.contains(e.outcome)) {
                    pipes.unlink();
                    report.setFolder(kept.keep(ifItFails));
                }
                throw e;
            }
        }
    }

    private WorkFolder folderFor(Wire.Start order) throws IOException, Sandbox.Rejection {
        if (start.hasView()) {
            return new ViewFolder(store, views, order);
        }
        return start.getInterpreter() == Wire.Interpreter.CWL
                ? new CwlFolder(order, shells.spareCwlFolders(), inPlace, pipes)
                : new EmptyFolder(shells.spareFolders(), order);
    }

    /** An image is used where it lies, since staging a folder would cost a link for each of its files. */
    private Wire.Start withoutImage() {
        String image = start.getSoftware().getImagePath();
        return image.isEmpty() || start.getInputsList().contains(image)
                ? start
                : start.toBuilder()
                        .clearStaged()
                        .addAllStaged(Iterables.filter(
                                start.getStagedList(), file -> !file.getPath().equals(image)))
                        .build();
    }

    /** Null unless the task's image is one of its files. One that is not staged is absolute, or in a view. */
    private @Nullable Path imageFile(WorkFolder folder) throws IOException, Sandbox.Rejection {
        String image = start.getSoftware().getImagePath();
        if (image.isEmpty()) {
            return null;
        }
        for (Wire.File file : start.getStagedList()) {
            if (file.getPath().equals(image)) {
                return start.containsOriginals(image)
                        ? inPlace.locate(file)
                        : store.find(file).orElseThrow(() -> Sandbox.Rejection.lost(file));
            }
        }
        return folder.path().resolve(image);
    }

    private void runIn(WorkFolder folder, Sandbox sandbox, ScheduledExecutorService timer)
            throws IOException, Sandbox.Rejection {
        sandbox.stage();
        Optional<String> descent = descentOfOutputs();
        pipes.checkConfinement(descent);
        TaskLog shown = new TaskLog(logs.resolve(start.getLog()), start.getLogHeading());
        boolean confined = descent.isPresent() && !store.policy().home();
        TaskLog log = confined ? confinedLog(shown) : shown;
        liveLog = shown;
        try {
            try {
                if (folder.prepareCommand(confined ? log.path() : null)) {
                    OutsideFiles.Watch outside = shells.outsideFiles().watch(folder.order());
                    try (TaskSoftware inUse =
                            new TaskSoftware(software, folder.order(), imageFile(folder), this::isStopped)) {
                        ifItFails = new FailedAttempt(
                                folder, sandbox.inputs(), inPlace, inUse, shells.environment(), confined);
                        runCommand(folder, log, timer, inUse);
                    }
                    report.addAllOutsideFiles(outside.end());
                }
                folder.arrangeOutputs();
                sandbox.collectOutputs();
                folder.collectSideFiles(report).ifPresent(sandbox::addOutput);
                if (descent.isEmpty()) {
                    rejectConfinedSideFiles();
                }
            } catch (Sandbox.Rejection failure) {
                sandbox.spareAdditions();
                // A changed input may be why it failed, and so takes precedence.
                sandbox.returnInputs();
                throw failure;
            }
            sandbox.returnInputs();
        } catch (Sandbox.Rejection rejection) {
            if (rejection.outcome != Wire.AttemptOutcome.STOPPED && store.isNearlyFull()) {
                throw new Sandbox.Rejection(
                        Wire.AttemptOutcome.NODE_FAULT, "No space left on device; " + rejection.getMessage());
            }
            report.setLogTail(shown.tail());
            throw rejection;
        } finally {
            if (start.getSendLog()) {
                shown.addExcerptTo(report);
            }
        }
        report.addAllOutputs(sandbox.storeOutputs(descent)).setOutcome(Wire.AttemptOutcome.SUCCEEDED);
    }

    /** The descent of the outputs, if the attempt reads any confined file. */
    private Optional<String> descentOfOutputs() throws IOException {
        if (store.policy().rule().isEmpty()) {
            return Optional.empty();
        }
        for (Wire.File file : start.getStagedList()) {
            Optional<String> descent = store.confined().descentThrough(file);
            if (descent.isPresent()) {
                return descent;
            }
        }
        return Stream.concat(
                        start.getInputsList().stream(),
                        start.getAbsoluteInputsList().stream()
                                .map(file -> file.getFile().getPath()))
                .filter(store.policy().rule()::confines)
                .findFirst()
                .or(() -> Optional.of(start.getConfinedBy()).filter(path -> !path.isEmpty()));
    }

    /** Side files travel as one layer, which stays only if its job reads a confined file. */
    private void rejectConfinedSideFiles() throws Sandbox.Rejection {
        for (LayerEntry change : report.getView().getChangesList()) {
            if (change.getKind() == LayerEntry.Kind.FILE
                    && change.getBytes() > 0
                    && store.policy().rule().confines(change.getPath())) {
                throw new Sandbox.Rejection(
                        Wire.AttemptOutcome.BAD_OUTPUT,
                        "it wrote " + change.getPath()
                                + ", which is confined; declare that as an output, or release it");
            }
        }
    }

    /** A log that no call can read. The usual one only says where it is. */
    private TaskLog confinedLog(TaskLog shown) throws IOException {
        Path path = Files.createDirectories(StoreLayout.logs(store.root()).resolve("confined"))
                .resolve(start.getLog());
        Files.writeString(
                shown.path(),
                "[This task reads confined files, so its log is confined too. Its node keeps it as " + path + "]\n",
                StandardOpenOption.APPEND);
        return new TaskLog(path, start.getLogHeading());
    }

    private void runCommand(WorkFolder folder, TaskLog log, ScheduledExecutorService timer, TaskSoftware inUse)
            throws IOException, Sandbox.Rejection {
        pipes.connect(folder, timer, this::stop);
        folder.commandStarts(timer, this::stop);
        Future<?> deadline = start.getTimeoutMillis() == 0
                ? CompletableFuture.completedFuture(null)
                : timer.schedule(
                        () -> stop(Wire.AttemptOutcome.TIMED_OUT), start.getTimeoutMillis(), TimeUnit.MILLISECONDS);
        OptionalInt status;
        try {
            status = runMeasured(takeShell(), folder, log, inUse);
        } finally {
            deadline.cancel(false);
            releaseShell();
        }
        if (status.isEmpty()) {
            inUse.removeContainer();
        }
        pipes.commandEnded(status.equals(OptionalInt.of(0)));
        if (status.isPresent() && folder.order().getStagedCount() > 0 && !start.getIsolated()) {
            rejectIfLinkWasSkipped(log);
        }
        if (status.isPresent()) {
            inPlace.commandEnded(status.getAsInt() == 0, log);
        }
        folder.commandEnded(status.equals(OptionalInt.of(0)), log.path());
        check(status);
    }

    private OptionalInt runMeasured(Shell taken, WorkFolder folder, TaskLog log, TaskSoftware inUse)
            throws IOException {
        try (UsageSampler.Meter meter = shells.sampler().start(taken)) {
            OptionalInt status = taken.run(folder.order(), folder.path(), log.path(), inPlace, inUse, meter);
            meter.usage().filter(usage -> inUse.isInSight()).ifPresent(report::setUsage);
            return status;
        }
    }

    /** A compressor that skips a hard link may still exit with 0. Rejecting the attempt gets the next one copies. */
    private static void rejectIfLinkWasSkipped(TaskLog log) throws IOException, Sandbox.Rejection {
        if (Compressors.refusedALink(log.recent())) {
            throw new Sandbox.Rejection(
                    Wire.AttemptOutcome.SPOILED_INPUT, "a program passed over an input for being a hard link");
        }
    }

    private synchronized void check(OptionalInt status) throws Sandbox.Rejection {
        if (stopped || status.isEmpty()) {
            throw new Sandbox.Rejection(
                    interruption,
                    switch (interruption) {
                        case TIMED_OUT -> "it ran past its timeout of " + start.getTimeoutMillis() / 1000.0 + " s";
                        case STOPPED -> "it was stopped";
                        default -> "its shell was killed";
                    });
        }
        report.setExitCode(status.getAsInt());
        if (status.getAsInt() == Shell.LEFT_A_WRITER) {
            throw new Sandbox.Rejection(
                    Wire.AttemptOutcome.BAD_OUTPUT,
                    "it left a process behind that may still have been writing its files; end the command with wait, or stop that process");
        }
        if (status.getAsInt() != 0) {
            throw new Sandbox.Rejection(Wire.AttemptOutcome.COMMAND_FAILED, "exit code " + status.getAsInt());
        }
    }

    private synchronized Shell takeShell() throws IOException {
        shell = shells.take();
        if (stopped) {
            shell.close();
        }
        return shell;
    }

    private synchronized void releaseShell() {
        if (shell != null) {
            shells.giveBack(shell);
            shell = null;
        }
    }

    private synchronized boolean isStopped() {
        return stopped;
    }

    /** What it has printed so far, beyond the bytes that the caller knows. A confined log is not shown. */
    public Rpc.LogExcerpt log(long known) throws IOException {
        TaskLog log = liveLog;
        return log == null ? Rpc.LogExcerpt.getDefaultInstance() : log.since(known);
    }

    public void stop() {
        stop(Wire.AttemptOutcome.STOPPED);
    }

    private synchronized void stop(Wire.AttemptOutcome reason) {
        if (!stopped) {
            stopped = true;
            interruption = reason;
        }
        if (shell != null) {
            shell.close();
        }
    }
}
