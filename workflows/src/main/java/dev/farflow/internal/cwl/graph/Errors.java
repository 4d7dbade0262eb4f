package dev.farflow.internal.cwl.graph;

import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.util.function.Supplier;

/** Gives CWL's errors their place in a document. */
final class Errors {
    private Errors() {}

    static <T> T at(Location location, Supplier<T> work) {
        return at(location, "", work);
    }

    /** The task's id, unless it is empty, begins the message. */
    static <T> T at(Location location, String task, Supplier<T> work) {
        try {
            return work.get();
        } catch (CwlException e) {
            throw new BadInputException(location, (task.isEmpty() ? "" : "step " + task + ": ") + e.getMessage());
        }
    }
}
