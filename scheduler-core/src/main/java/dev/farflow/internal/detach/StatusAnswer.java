package dev.farflow.internal.detach;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.history.review.RunStatus;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.state.Enquiry;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;

/**
 * All that {@code status} says.
 *
 * @param asked the tasks that the user has named
 * @param hasAgents a run that is not under way may have left agents at the sites
 */
public record StatusAnswer(CurrentRun current, RunStatus run, List<RunStatus.TaskState> asked, boolean hasAgents) {
    /** During a run it copies no journal, which takes long for a large one. Empty if no run is recorded. */
    static Optional<StatusAnswer> read(LocalRun local, Overview.Selection selection) throws IOException {
        StateFolder state = local.state();
        String name = selection.name();
        CurrentRun current = local.current(name.isEmpty() ? selection : Overview.Selection.NONE);
        boolean hasAgents = Files.exists(state.keys());
        if (current.live() != null) {
            List<RunStatus.TaskState> asked = name.isEmpty()
                    ? List.of()
                    : List.of(RecordJson.parse(
                            new Enquiry(Enquiry.Kind.TASKS, name).ask(state).orElse("[]"),
                            RunStatus.TaskState[].class));
            if (name.isEmpty() || !asked.isEmpty()) {
                return Optional.of(new StatusAnswer(current, RunStatus.of(current.live()), asked, hasAgents));
            }
        }
        return local.consult(journal -> {
            RunStatus recorded = RunStatus.read(journal, state);
            // Between two coordinators, the journal cannot tell the run from one that is dead.
            RunStatus run =
                    current.isUnderWay() && recorded.state().equals("killed") ? recorded.asUnderWay() : recorded;
            return new StatusAnswer(
                    current, run, name.isEmpty() ? List.of() : run.tasksNamed(journal, name), hasAgents);
        });
    }
}
