package dev.farflow.internal.sandbox;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.store.Store;
import dev.farflow.internal.view.Layer;
import dev.farflow.internal.view.ViewAttempt;
import dev.farflow.internal.view.ViewException;
import dev.farflow.internal.view.ViewPaths;
import dev.farflow.internal.view.Views;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A view of the workflow's folder, as an attempt's working folder. */
final class ViewFolder implements WorkFolder {
    /** Often enough that the kernel's queue of 16,384 events does not fill. */
    private static final long POLL_MILLIS = 10;

    private final Store store;
    private final ViewAttempt view;
    private final Wire.Start order;
    private Future<?> polling = CompletableFuture.completedFuture(null);

    ViewFolder(Store store, Views views, Wire.Start start) throws IOException, Sandbox.Rejection {
        this.store = store;
        Set<String> layerNames = new HashSet<>(start.getView().getSourceLayersList());
        layerNames.addAll(start.getView().getSideLayersList());
        Map<String, Path> layers = new HashMap<>();
        List<Wire.File> inputs = new ArrayList<>();
        Set<String> rewritten = new HashSet<>();
        start.getView().getNamingHomeList().forEach(path -> ViewPaths.isAtOrIn(path, at -> !rewritten.add(at)));
        for (Wire.File file : start.getStagedList()) {
            if (layerNames.contains(file.getPath())) {
                layers.put(file.getPath(), store.find(file).orElseThrow(() -> Sandbox.Rejection.lost(file)));
            } else {
                inputs.add(file);
            }
        }
        view = new ViewAttempt(views, start, layers);
        inputs.removeIf(file -> view.replaces(file.getPath()));
        Map<Boolean, List<Wire.File>> copied = inputs.stream()
                .collect(Collectors.partitioningBy(file -> rewritten.contains(ViewPaths.of(file.getPath()))));
        order = view.command().toBuilder()
                .clearStaged()
                .addAllStaged(requireNonNull(copied.get(false)))
                .build();
        try {
            view.prepare(Stream.concat(
                            inputs.stream().map(file -> start.getPlacesOrDefault(file.getPath(), file.getPath())),
                            start.getPipesMap().keySet().stream()
                                    .filter(path -> !start.getOutputsList().contains(path)))
                    .toList());
            // The view rewrites these, so they cannot be links into the store.
            for (Wire.File file : requireNonNull(copied.get(true))) {
                Trees.copy(
                        store.find(file).orElseThrow(() -> Sandbox.Rejection.lost(file)),
                        view.folder().resolve(file.getPath()));
            }
        } catch (IOException | Sandbox.Rejection e) {
            view.close();
            throw e;
        }
    }

    @Override
    public Wire.Start order() {
        return order;
    }

    @Override
    public Path root() {
        return view.root();
    }

    @Override
    public Path path() {
        return view.folder();
    }

    @Override
    public void commandStarts(ScheduledExecutorService timer, Runnable stopper) throws IOException {
        view.begin();
        polling = timer.scheduleWithFixedDelay(
                () -> view.misread().ifPresent(cause -> stopper.run()),
                POLL_MILLIS,
                POLL_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    @Override
    public void commandEnded(boolean succeeded, Path log) throws IOException, Sandbox.Rejection {
        polling.cancel(false);
        try {
            String excerpts = view.end(succeeded);
            if (!excerpts.isEmpty()) {
                Files.writeString(log, excerpts, StandardOpenOption.APPEND);
            }
        } catch (ViewException e) {
            throw rejection(e);
        }
    }

    @Override
    public Optional<Sandbox.Output> collectSideFiles(Wire.AttemptEnded.Builder report)
            throws IOException, Sandbox.Rejection {
        Path layer = store.newScratchPath();
        try {
            report.setView(view.collect(layer));
        } catch (ViewException e) {
            throw rejection(e);
        }
        String name = order.getView().getSideOutput();
        return Optional.of(
                Files.exists(layer)
                        ? new Sandbox.Output(Messages.file(name, Trees.identify(layer)), layer)
                        : new Sandbox.Output(Messages.file(name, Layer.EMPTY), null));
    }

    @Override
    public Set<Path> placeholders() {
        return view.placeholders();
    }

    @Override
    public void moveTo(Path target) throws IOException {
        view.abandon();
        WorkFolder.super.moveTo(target);
    }

    private static Sandbox.Rejection rejection(ViewException cause) {
        return new Sandbox.Rejection(Wire.AttemptOutcome.BAD_OUTPUT, String.valueOf(cause.getMessage()));
    }

    @Override
    public void close() {
        polling.cancel(false);
        view.close();
    }
}
