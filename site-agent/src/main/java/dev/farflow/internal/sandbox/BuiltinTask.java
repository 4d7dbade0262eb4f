package dev.farflow.internal.sandbox;

import dev.farflow.internal.content.NameList;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Carries out a task through which a workflow grows. It works on its one input in the store, and needs no shell or folder. */
record BuiltinTask(Wire.Start start, Store store) {
    static final Set<Wire.Interpreter> INTERPRETERS =
            Set.of(Wire.Interpreter.LIST, Wire.Interpreter.FETCH, Wire.Interpreter.UNPACK);

    /** Stores the outputs and returns them. The descent is present if the input is confined. */
    List<Wire.File> run(Optional<String> descent, BooleanSupplier stopped) throws IOException, Sandbox.Rejection {
        Wire.File input = start.getStaged(0);
        Path source = store.find(input).orElseThrow(() -> Sandbox.Rejection.lost(input));
        Map<Wire.File, Path> made = new LinkedHashMap<>();
        Path folder = Files.createDirectory(store.newScratchPath());
        try {
            for (String output : start.getOutputsList()) {
                if (stopped.getAsBoolean()) {
                    throw new Sandbox.Rejection(Wire.AttemptOutcome.STOPPED, "it was stopped");
                }
                Path tree = folder.resolve(Integer.toString(made.size()));
                make(source, input.getPath(), output, tree);
                made.put(Messages.file(output, Trees.identify(tree)), tree);
            }
            // A task that has the input staged may have changed it meanwhile.
            store.find(input).orElseThrow(() -> Sandbox.Rejection.lost(input));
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
