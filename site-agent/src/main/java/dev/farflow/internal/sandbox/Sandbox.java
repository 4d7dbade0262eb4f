package dev.farflow.internal.sandbox;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.store.StagedInput;
import dev.farflow.internal.store.Store;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves an attempt's inputs from the store into its folder, and its outputs back. */
final class Sandbox implements Closeable {
    /** The attempt has failed, with the outcome and cause to report. */
    static final class Rejection extends Exception {
        private static final long serialVersionUID = 1;
        final Wire.AttemptOutcome outcome;

        Rejection(Wire.AttemptOutcome outcome, String cause) {
            super(cause);
            this.outcome = outcome;
        }

        static Rejection lost(Wire.File input) {
            return new Rejection(Wire.AttemptOutcome.SPOILED_INPUT, "its input " + input.getPath() + " was lost");
        }
    }

    /** An output and where its content lies. The tree is null if there is nothing to store. */
    record Output(Wire.File file, @Nullable Path tree) {}

    private final Store store;
    private final InPlaceInputs inPlace;
    private final Wire.Start start;
    private final Path root;
    private final Path folder;
    private final Set<Path> directories = new HashSet<>();
    private final Deque<StagedInput> stagedInputs = new ArrayDeque<>();
    private final List<Output> outputs = new ArrayList<>();
    private final Map<Path, Wire.File> places = new LinkedHashMap<>();

    Sandbox(Store store, WorkFolder work, InPlaceInputs inPlace) {
        this.store = store;
        this.inPlace = inPlace;
        start = work.order();
        root = work.root();
        folder = work.path();
    }

    void stage() throws IOException, Rejection {
        makeDirectory(folder);
        // In order of their paths, so that a directory comes before any input inside it.
        List<Wire.File> files = start.getStagedList().stream()
                .sorted(Comparator.comparing(this::placeOf))
                .toList();
        String lastDirectory = null;
        for (Wire.File file : files) {
            if (lastDirectory != null && placeOf(file).startsWith(lastDirectory)) {
                continue;
            }
            Path place = prepare(placeOf(file));
            places.put(place, file);
            stagedInputs.add(
                    start.containsOriginals(file.getPath())
                            ? inPlace.stage(file, place)
                            : store.lend(file, place, start.getIsolated()).orElseThrow(() -> Rejection.lost(file)));
            lastDirectory = file.getPath().endsWith("/") ? placeOf(file) : null;
        }
        for (String output : start.getOutputsList()) {
            prepare(output);
        }
    }

    /** The inputs, by where they were staged. */
    Map<Path, Wire.File> inputs() {
        return places;
    }

    private String placeOf(Wire.File file) {
        return start.getPlacesOrDefault(file.getPath(), file.getPath());
    }

    private Path prepare(String path) throws IOException {
        Path place = folder.resolve(path).normalize();
        if (!place.startsWith(root)) {
            throw new FileSystemException(path, null, "lies outside the sandbox");
        }
        makeDirectory(requireNonNull(place.getParent()));
        return place;
    }

    private void makeDirectory(Path directory) throws IOException {
        if (directories.add(directory) && !Files.isDirectory(directory)) {
            Files.createDirectories(directory);
        }
    }

    /** Identifies the outputs. Call it while the inputs are in place, since an output may link to one. */
    void collectOutputs() throws IOException, Rejection {
        for (String path : start.getOutputsList()) {
            String stream = start.getPipesOrDefault(start.getStoredAsOrDefault(path, path), "");
            if (!stream.isEmpty()) {
                outputs.add(new Output(
                        Messages.file(start.getStoredAsOrDefault(path, path), Version.ofStream(stream)), null));
                continue;
            }
            Path tree = folder.resolve(path);
            Listing listing = list(path, tree);
            try {
                boolean movable = listing.isSelfContained() && !isReachedByLink(tree);
                Path own = movable ? tree : store.newScratchPath();
                outputs.add(new Output(
                        Messages.file(
                                start.getStoredAsOrDefault(path, path),
                                movable ? Trees.identify(tree, listing) : Trees.copy(tree, own)),
                        own));
            } catch (AccessDeniedException e) {
                throw new Rejection(Wire.AttemptOutcome.BAD_OUTPUT, "its output " + path + " is not readable");
            }
        }
    }

    /** Whether the command has put a link in place of a folder above the output. */
    private boolean isReachedByLink(Path tree) {
        return Stream.iterate(tree.getParent(), above -> above != null && above.startsWith(root), Path::getParent)
                .anyMatch(Files::isSymbolicLink);
    }

    void addOutput(Output output) {
        outputs.add(output);
    }

    private static Listing list(String path, Path tree) throws Rejection {
        Listing listing;
        try {
            listing = Listing.of(tree);
        } catch (NoSuchFileException e) {
            throw new Rejection(Wire.AttemptOutcome.BAD_OUTPUT, "it did not write its output " + path);
        } catch (IOException e) {
            throw new Rejection(
                    Wire.AttemptOutcome.BAD_OUTPUT, "its output " + path + " cannot be carried: " + Trees.describe(e));
        }
        boolean directory = listing.stamps().get(0).isDirectory();
        if (directory != path.endsWith("/")) {
            throw new Rejection(
                    Wire.AttemptOutcome.BAD_OUTPUT,
                    directory
                            ? "its output " + path + " is a directory; declare it as " + path + "/"
                            : "its output " + path + " is a plain file; declare it without the slash");
        }
        return listing;
    }

    /** Has what a failed command has added to its input directories stay in its folder. */
    void spareAdditions() {
        stagedInputs.forEach(StagedInput::spareAdditions);
    }

    /** Releases the staged inputs, and rejects the attempt if any was changed. */
    void returnInputs() throws IOException, Rejection {
        Rejection rejection = null;
        for (StagedInput input = stagedInputs.poll(); input != null; input = stagedInputs.poll()) {
            StagedInput.Condition condition = input.giveBack();
            if (condition == StagedInput.Condition.CHANGED_BY_BORROWER) {
                rejection = new Rejection(
                        Wire.AttemptOutcome.CHANGED_INPUT,
                        "it changed its input " + input.path() + "; have it write to another name");
            } else if (condition == StagedInput.Condition.CHANGED_BY_SOMEONE && rejection == null) {
                rejection = new Rejection(
                        Wire.AttemptOutcome.SPOILED_INPUT, "its input " + input.path() + " changed while it ran");
            }
        }
        if (rejection != null) {
            throw rejection;
        }
    }

    /** The descent is present if the attempt has read a confined file. */
    List<Wire.File> storeOutputs(Optional<String> descent) throws IOException {
        for (Output output : outputs) {
            if (output.tree() != null) {
                store.put(output.file(), output.tree(), descent);
            }
        }
        List<Wire.File> stored = outputs.stream().map(Output::file).toList();
        outputs.clear();
        return stored;
    }

    @Override
    public void close() throws IOException {
        for (StagedInput input : stagedInputs) {
            input.giveBack();
        }
        outputs.stream().map(Output::tree).filter(Objects::nonNull).forEach(Trees::tidyAway);
    }
}
