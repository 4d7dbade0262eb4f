package dev.farflow.internal.sandbox;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.farflow.internal.content.NameList;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Carries out a task that is built into the agent. It reads its inputs where they lie, and needs no shell or folder. */
record BuiltinTask(Wire.Start start, Store store, InPlaceInputs inPlace) {
    private static final Set<Wire.Interpreter> OF_GROWTH =
            Set.of(Wire.Interpreter.LIST, Wire.Interpreter.FETCH, Wire.Interpreter.UNPACK);

    static boolean carriesOut(Wire.Start start) {
        return OF_GROWTH.contains(start.getInterpreter()) || SplitStep.carriesOut(start);
    }

    /** Stores the outputs and returns them. The descent is present if an input is confined. */
    List<Wire.File> run(Optional<String> descent, BooleanSupplier stopped) throws IOException, Sandbox.Rejection {
        List<Path> inputs = locateInputs();
        Path folder = Files.createDirectory(store.newScratchPath());
        try {
            List<Path> trees = IntStream.range(0, start.getOutputsCount())
                    .mapToObj(output -> folder.resolve(Integer.toString(output)))
                    .toList();
            if (SplitStep.carriesOut(start)) {
                new SplitStep(start, inputs, trees, stopped).run();
            }
            Map<Wire.File, Path> made = new LinkedHashMap<>();
            for (String output : start.getOutputsList()) {
                if (stopped.getAsBoolean()) {
                    throw new Sandbox.Rejection(Wire.AttemptOutcome.STOPPED, "it was stopped");
                }
                Path tree = trees.get(made.size());
                if (OF_GROWTH.contains(start.getInterpreter())) {
                    make(inputs.get(0), start.getInputs(0), output, tree);
                }
                made.put(Messages.file(start.getStoredAsOrDefault(output, output), Trees.identify(tree)), tree);
            }
            // A task that has an input staged may have changed it meanwhile.
            locateInputs();
            for (Map.Entry<Wire.File, Path> output : made.entrySet()) {
                // Names and sizes may leave a site.
                store.put(
                        output.getKey(),
                        output.getValue(),
                        descent.filter(unused -> start.getInterpreter() != Wire.Interpreter.LIST));
            }
            return List.copyOf(made.keySet());
        } finally {
            Trees.tidyAway(folder);
        }
    }

    /** In declared order. */
    private List<Path> locateInputs() throws IOException, Sandbox.Rejection {
        List<Path> inputs = new ArrayList<>();
        if (start.getInterpreter() == Wire.Interpreter.BASH) {
            // It stands in for a command on an empty piece, and reads nothing.
            return inputs;
        }
        Map<String, Wire.File> staged = Maps.uniqueIndex(start.getStagedList(), Wire.File::getPath);
        for (String path : start.getInputsList()) {
            Wire.File input = requireNonNull(staged.get(path));
            inputs.add(
                    start.containsOriginals(path)
                            ? inPlace.locate(input)
                            : store.find(input).orElseThrow(() -> Sandbox.Rejection.lost(input)));
        }
        return inputs;
    }

    private void make(Path source, String input, String output, Path tree) throws IOException, Sandbox.Rejection {
        if (start.getInterpreter() == Wire.Interpreter.LIST) {
            NameList.write(source, tree);
            return;
        }
        Path member = start.getInterpreter() == Wire.Interpreter.UNPACK
                ? source.resolve(output.substring(input.length()))
                : source;
        if (output.endsWith("/") ? !Files.isDirectory(member) : !Files.isRegularFile(member)) {
            throw new Sandbox.Rejection(Wire.AttemptOutcome.BAD_OUTPUT, input + " does not hold " + output);
        }
        Store.share(member.toRealPath(), tree);
    }
}
