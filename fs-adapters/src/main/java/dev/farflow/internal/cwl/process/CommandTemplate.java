package dev.farflow.internal.cwl.process;

import com.google.gson.JsonArray;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a CommandLineTool has beyond its parameters.
 *
 * @param workDir the {@code listing} of its {@code InitialWorkDirRequirement}
 * @param shell whether it has {@code ShellCommandRequirement}
 */
public record CommandTemplate(
        List<String> baseCommand,
        List<InputBinding> arguments,
        @Nullable String stdin,
        @Nullable String stdout,
        @Nullable String stderr,
        List<Integer> successCodes,
        Map<String, String> environment,
        JsonArray workDir,
        boolean shell) {}
