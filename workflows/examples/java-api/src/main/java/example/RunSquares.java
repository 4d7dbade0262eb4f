package example;

import dev.farflow.api.Planning;
import dev.farflow.api.run.Report;
import dev.farflow.api.run.Run;

/** Runs the same workflow under our own strategy. */
public final class RunSquares {
    private RunSquares() {}

    public static void main(String[] args) throws InterruptedException {
        Planning planning = Planning.on(PlanSquares.sites()).withStrategy("in-turn");
        Run.Listener listener = new Run.Listener() {
            @Override
            public void taskFinished(Run.TaskEvent event) {
                System.out.println(event.task() + " ran at " + event.site());
            }
        };
        try (Run run = Run.start(PlanSquares.flow(), planning, listener)) {
            Report report = run.await();
            System.out.println(report.status() + ": " + report.crossSiteBytes() + " bytes crossed");
        }
    }
}
