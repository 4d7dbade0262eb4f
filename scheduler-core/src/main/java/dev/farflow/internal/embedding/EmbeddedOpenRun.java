package dev.farflow.internal.embedding;

import dev.farflow.api.FarflowException;
import dev.farflow.api.Flow;
import dev.farflow.api.run.OpenRun;
import dev.farflow.api.run.Report;
import dev.farflow.api.run.Run;
import dev.farflow.internal.coordinator.Intake;
import dev.farflow.internal.coordinator.RunClosedException;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.coordinator.WorkflowLoader;
import dev.farflow.internal.facade.FlowSource;
import dev.farflow.internal.facade.PlanningChoices;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.util.List;

/** An {@link EmbeddedRun} with its {@link Intake}. */
public final class EmbeddedOpenRun implements OpenRun {
    private final EmbeddedRun run;
    private final Intake intake;

    private EmbeddedOpenRun(EmbeddedRun run, Intake intake) {
        this.run = run;
        this.intake = intake;
    }

    public static OpenRun start(FlowSource first, PlanningChoices planning, Run.Listener listener)
            throws InterruptedException {
        EmbeddedRun run = new EmbeddedRun(
                first,
                listener,
                loader -> Intake.open(loader, planning.platform(), planning.options(), workflow -> {})
                        .keepingGoing(true));
        try {
            return new EmbeddedOpenRun(run, run.awaitLoaded().intake().orElseThrow());
        } catch (InterruptedException | RuntimeException e) {
            run.close();
            throw e;
        }
    }

    @Override
    public List<String> add(Flow tasks) throws InterruptedException {
        FlowSource flow = (FlowSource) tasks;
        try {
            return intake.add(
                    new WorkflowLoader(flow.folder(), StateFolder.in(flow.folder()), flow.options(), flow.reader()));
        } catch (RunClosedException e) {
            throw new IllegalStateException(e.getMessage(), e);
        } catch (IOException | RuntimeException e) {
            throw new FarflowException(RunError.of(e).message(), e);
        }
    }

    @Override
    public void finish() {
        intake.close();
    }

    @Override
    public void cancel() {
        run.cancel();
    }

    @Override
    public Report await() throws InterruptedException {
        return run.await();
    }

    @Override
    public void close() {
        run.close();
    }
}
