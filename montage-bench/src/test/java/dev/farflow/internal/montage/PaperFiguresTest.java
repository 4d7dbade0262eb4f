package dev.farflow.internal.montage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.placement.StripMetis;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds strip-metis to the edge cuts that Tanaka and Tatebe report: 12.7% of 315 edges, and 4.3% of 3,615. */
class PaperFiguresTest {
    private static final int SITES = 4;

    @TempDir
    Path folder;

    @Test
    void cutsAtMost16PercentOfTheEdgesOf28Images() throws IOException {
        Outcome outcome = partition(28);

        assertThat(outcome.job().tiles()).isEqualTo(4 * 4);
        assertThat(outcome.edges().remaining()).isCloseTo(315, withinPercentage(10));
        assertThat(outcome.cutShare()).isLessThanOrEqualTo(0.16);
    }

    @Test
    void cutsAtMost6PercentOfTheEdgesOf309ImagesAndSharesTheirProjections() throws IOException {
        Outcome outcome = partition(309);

        assertThat(outcome.job().tiles()).isEqualTo(5 * 5);
        assertThat(outcome.edges().remaining()).isCloseTo(3615, withinPercentage(10));
        assertThat(outcome.cutShare()).isLessThanOrEqualTo(0.06);
        assertThat(Arrays.stream(outcome.projections()).asDoubleStream())
                .allSatisfy(count -> assertThat(count).isCloseTo(309.0 / SITES, withinPercentage(15)));
    }

    private record Outcome(MontageJob job, StripMetis.EdgeCut edges, int[] projections) {
        double cutShare() {
            return (double) edges.cut() / edges.remaining();
        }
    }

    /** Planning reads no pixels, so none are rendered. */
    private record Unrendered(Exposure frame) implements Exposure {
        @Override
        public String name() {
            return frame.name();
        }

        @Override
        public void writeStandIn(Path file) throws IOException {
            frame.writeStandIn(file);
        }

        @Override
        public void write(Path file) throws IOException {
            frame.writeStandIn(file);
        }
    }

    private Outcome partition(int images) throws IOException {
        MontageJob job = MontageWorkflow.writeSynthetic(
                SyntheticFrame.field(new Sky.Synthetic(images, PlanOptions.DEFAULT_SEED)).stream()
                        .map(Unrendered::new)
                        .toList(),
                folder);
        assertThat(job.images()).isEqualTo(images);
        Workflow workflow = WorkflowFile.read(job.workflowFile(), ReadOptions.DEFAULT);
        Problem problem = Problem.of(workflow, Platform.uniform(SITES, 4));
        Plan plan = Planner.plan(problem, new PlanOptions("strip-metis", PlanOptions.DEFAULT_SEED));
        int[] projections = new int[SITES];
        for (int task = 0; task < workflow.taskCount(); task++) {
            if (workflow.task(task).id().startsWith("project[")) {
                projections[plan.sites()[task]]++;
            }
        }
        Outcome outcome = new Outcome(job, StripMetis.edgeCut(problem, plan), projections);
        System.out.printf(
                "%d images, %d overlaps: %s, projections %s%n",
                images, job.overlaps(), outcome.edges(), Arrays.toString(projections));
        return outcome;
    }
}
