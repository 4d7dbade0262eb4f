package dev.farflow.internal.cwl.graph;

import com.google.common.collect.Maps;
import dev.farflow.internal.cwl.document.CwlProcess;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.workflow.Location;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One run of a process.
 *
 * @param inputs the step's, which may be more than the process declares
 * @param condition the step's {@code when}, unless that is known to hold
 * @param wanted the names of the outputs that the step lists
 */
record Call(
        CwlProcess process,
        Map<String, Link> inputs,
        @Nullable Link condition,
        List<String> wanted,
        TaskName name,
        Location location) {

    Link input(String input) {
        return inputs.getOrDefault(input, Link.Constant.NULL);
    }

    Map<String, Link> allOutputs(Link link) {
        return Maps.toMap(wanted, output -> link);
    }
}
