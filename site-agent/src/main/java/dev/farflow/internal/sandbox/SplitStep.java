package dev.farflow.internal.sandbox;

import dev.farflow.internal.pattern.PiecePath;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.split.BinaryFormats;
import dev.farflow.internal.split.Cutter;
import dev.farflow.internal.split.Seams;
import dev.farflow.internal.storage.BlockRange;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The work of a built-in task that cuts a split task's input or joins its outputs.
 *
 * @param inputs where the inputs lie, in order
 * @param outputs where to write the outputs, in order
 */
record SplitStep(Wire.Start start, List<Path> inputs, List<Path> outputs, BooleanSupplier stopped) {
    private static final Set<Wire.Interpreter> STEPS = Set.of(
            Wire.Interpreter.CUT,
            Wire.Interpreter.SCAN,
            Wire.Interpreter.ALIGN,
            Wire.Interpreter.SPLICE,
            Wire.Interpreter.JOIN);

    /** It also stands in for a command that has nothing to read, with empty outputs. */
    static boolean carriesOut(Wire.Start start) {
        return STEPS.contains(start.getInterpreter()) || hasEmptyPiece(start);
    }

    /** Whether the task's piece was left empty by a long record. The first is empty only if the whole input is. */
    private static boolean hasEmptyPiece(Wire.Start start) {
        return start.getInterpreter() == Wire.Interpreter.BASH
                && start.getStagedList().stream()
                        .filter(file -> file.getBytes() == 0)
                        .flatMap(file -> PiecePath.parse(file.getPath()).stream())
                        .anyMatch(piece -> piece.number() > 1);
    }

    void run() throws IOException, Sandbox.Rejection {
        try {
            switch (start.getInterpreter()) {
                case CUT -> cut();
                case SCAN -> scan();
                case ALIGN -> Seams.align(inputs, lines(), outputs);
                case SPLICE -> splice();
                case JOIN -> join();
                default -> writeNothing();
            }
        } catch (InterruptedIOException e) {
            throw new Sandbox.Rejection(Wire.AttemptOutcome.STOPPED, "it was stopped");
        }
    }

    private void cut() throws IOException, Sandbox.Rejection {
        requireText();
        try (InputStream in = open(inputs.get(0))) {
            Cutter.cut(in, Long.parseLong(start.getVariablesOrThrow("size")), lines(), outputs);
        }
    }

    private void scan() throws IOException, Sandbox.Rejection {
        if (BlockRange.parse(start.getInputs(0)).orElseThrow().start() == 0) {
            requireText();
        }
        try (InputStream in = open(inputs.get(0))) {
            Seams.scan(in, lines(), outputs.get(0));
        }
    }

    private void splice() throws IOException {
        try (InputStream in = open(inputs.get(0))) {
            Seams.splice(in, inputs.get(1), outputs.get(0));
        }
    }

    /** The inputs are all outputs of the first piece, then all of the second, and so on. */
    private void join() throws IOException {
        for (int output = 0; output < outputs.size(); output++) {
            try (OutputStream out = Files.newOutputStream(outputs.get(output))) {
                for (int part = output; part < inputs.size(); part += outputs.size()) {
                    try (InputStream in = open(inputs.get(part))) {
                        in.transferTo(out);
                    }
                }
            }
            Files.setPosixFilePermissions(outputs.get(output), Files.getPosixFilePermissions(inputs.get(output)));
        }
    }

    private void writeNothing() throws IOException {
        for (Path output : outputs) {
            Files.createFile(output);
        }
    }

    private int lines() {
        return Integer.parseInt(start.getVariablesOrThrow("lines"));
    }

    private void requireText() throws IOException, Sandbox.Rejection {
        Optional<String> objection = BinaryFormats.objection(inputs.get(0));
        if (objection.isPresent()) {
            throw new Sandbox.Rejection(
                    Wire.AttemptOutcome.BAD_OUTPUT,
                    "split cuts between lines, but " + BlockRange.fileOf(start.getInputs(0)) + " " + objection.get());
        }
    }

    /** A stop is noticed at the next read. */
    private InputStream open(Path file) throws IOException {
        return new FilterInputStream(Files.newInputStream(file)) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                if (stopped.getAsBoolean()) {
                    throw new InterruptedIOException();
                }
                return super.read(buffer, offset, length);
            }
        };
    }
}
