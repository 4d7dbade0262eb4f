package dev.farflow.internal.cwl.process;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an output's value is found once the command has ended.
 *
 * @param stream {@code stdout} or {@code stderr}, for an output of that type
 */
public record OutputBinding(
        List<String> globs,
        @Nullable String outputEval,
        @Nullable String stream) {}
