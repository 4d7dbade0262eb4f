package dev.farflow.internal.listing;

import dev.farflow.internal.workflow.BaseFolder;
import dev.farflow.internal.workflow.LargestNode;
import dev.farflow.internal.workflow.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What to list. The targets and parameters are for the tool to interpret.
 *
 * @param delivered the outputs that earlier runs put in the folder
 * @param folder where the tool runs: the file's own folder, or a copy of it that also shows the sites' files
 * @param environment variables to set for the tool, in place of the user's
 */
public record ListRequest(
        Path file,
        List<String> targets,
        Map<String, String> params,
        Consumer<String> warnings,
        Set<String> delivered,
        Path folder,
        Map<String, String> environment,
        LargestNode largestNode) {
    private static final Pattern ASSIGNMENT = Pattern.compile("(\\w+)=(.*)", Pattern.DOTALL);

    public ListRequest(Path file, List<String> targets, Map<String, String> params, Consumer<String> warnings) {
        this(file, targets, params, warnings, Set.of(), LargestNode.thisMachine());
    }

    public ListRequest(
            Path file,
            List<String> targets,
            Map<String, String> params,
            Consumer<String> warnings,
            Set<String> delivered,
            LargestNode largestNode) {
        this(file, targets, params, warnings, delivered, BaseFolder.of(file), Map.of(), largestNode);
    }

    /** The file's path relative to its {@link #folder}. */
    public String name() {
        return BaseFolder.of(file).relativize(file.toAbsolutePath().normalize()).toString();
    }

    /** Turns each target of the form NAME=VALUE into a parameter, as make and rake do. */
    public ListRequest withAssignmentsAsParams() {
        List<String> goals = new ArrayList<>();
        Map<String, String> values = new LinkedHashMap<>(params);
        for (String target : targets) {
            Matcher assignment = ASSIGNMENT.matcher(target);
            if (assignment.matches()) {
                values.put(assignment.group(1), assignment.group(2));
            } else {
                goals.add(target);
            }
        }
        return new ListRequest(file, goals, values, warnings, delivered, folder, environment, largestNode);
    }

    public Location location() {
        return new Location(file.toString(), 0);
    }
}
