package dev.farflow.internal.foldersync;

import com.google.common.base.Suppliers;
import dev.farflow.internal.protocol.LayerEntry;
import dev.farflow.internal.view.ViewPaths;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds a side file that the tool looked for when it decided which jobs follow. It is shown only declared outputs, so it would
 * have listed other jobs than in one folder.
 */
record MissedSideFiles(Jobs jobs) {
    /** A consulted path that ends in a slash is a directory that the tool listed. */
    void check(Set<String> consulted) {
        Workflow workflow = jobs.workflow();
        Supplier<BitSet> deciding = Suppliers.memoize(this::deciding);
        for (int task = 0; task < workflow.taskCount() && !consulted.isEmpty(); task++) {
            JobRecord record = jobs.record(task);
            for (LayerEntry change :
                    record == null ? List.<LayerEntry>of() : record.report().getChangesList()) {
                String path = change.getPath();
                if (change.getKind() != LayerEntry.Kind.DELETED
                        && (consulted.contains(path)
                                || consulted.contains(path + "/")
                                || consulted.contains(ViewPaths.parent(path) + "/"))
                        && deciding.get().get(task)) {
                    throw new BadInputException(
                            workflow.task(task).location(),
                            "job " + workflow.task(task).id() + " wrote " + path
                                    + " beside its outputs, where the jobs that follow are"
                                    + " looked for; declare it as an output, or have the job write it into a directory that is one");
                }
            }
        }
    }

    /** The jobs whose outputs the tool waits for, and their ancestors. */
    private BitSet deciding() {
        Workflow workflow = jobs.workflow();
        BitSet deciding = new BitSet();
        workflow.awaitedFiles().forEach(file -> deciding.or(workflow.ancestors(workflow.producer(file))));
        return deciding;
    }
}
