package dev.farflow.internal.embedding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.api.FarflowException;
import dev.farflow.api.Flow;
import dev.farflow.api.Forecast;
import dev.farflow.api.Planning;
import dev.farflow.api.Sites;
import dev.farflow.api.run.Report;
import dev.farflow.api.run.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApiTest {
    private static final Sites TWO =
            Sites.of(Map.of("sites", Map.of("a", Map.of("slots", 1), "b", Map.of("slots", 1)), "home", "a"));

    @TempDir
    Path folder;

    private Flow words() throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("texts")).resolve("one $x.txt"), "a b\n");
        Files.writeString(folder.resolve("texts/two.txt"), "c\n");
        Flow.Builder flow = Flow.builder("words", folder);
        flow.gather("total", "$dir/$book.n", "total", "cat \"${inputs[@]}\" >total");
        flow.map("count", "texts/$book.txt", "$dir/$book.n", "wc -w <\"$input\" >\"$output\"")
                .estimate(Duration.ofSeconds(5), 1000)
                .memory(2_000_000)
                .timeout(Duration.ofMinutes(1));
        return flow.param("dir", "counts").build();
    }

    @Test
    void oneObjectIsPlannedSimulatedAndRunAndASecondRunReusesEverything() throws Exception {
        Flow flow = words();
        Planning planning = Planning.on(TWO);
        Forecast forecast = planning.plan(flow);
        assertThat(forecast.placement()).containsOnlyKeys("total", "count[one $x]", "count[two]");
        assertThat(planning.simulate(flow, forecast.placement())).isEqualTo(forecast);
        assertThat(folder.resolve(".farflow")).doesNotExist();

        List<String> finished = new ArrayList<>();
        Report report = Run.start(flow, planning, new Run.Listener() {
                    @Override
                    public void taskFinished(Run.TaskEvent event) {
                        finished.add(event.task());
                    }
                })
                .await();
        assertThat(report.status()).isEqualTo(Report.Status.SUCCEEDED);
        assertThat(finished).hasSize(3).endsWith("total");
        assertThat(folder.resolve("total")).hasContent("2\n1\n");
        assertThat(Run.start(flow, planning).await().tasksReused()).isEqualTo(3);
    }

    @Test
    void aStepsStreamIsAPipe() throws Exception {
        Flow.Builder flow = Flow.builder("piped", folder);
        flow.task("write", "seq 3 >s").outputs("s").streams("s");
        flow.task("read", "test -p s; wc -l <s >o").inputs("s").outputs("o");

        Run.start(flow.build(), Planning.on(Sites.of(Map.of("sites", Map.of("a", Map.of("slots", 2))))))
                .await();

        assertThat(folder.resolve("o")).hasContent("3\n");
    }

    @Test
    void aRunCanBeCancelledAndAFailureIsAReportNotAnException() throws Exception {
        Flow.Builder builder = Flow.builder("slow", folder).param("command", "sleep 100");
        builder.task("t", "echo oh dear; $command");
        Flow flow = builder.build();
        CountDownLatch begun = new CountDownLatch(1);
        try (Run run = Run.start(flow, Planning.on(TWO), new Run.Listener() {
            @Override
            public void progressed(Run.ProgressEvent event) {
                begun.countDown();
            }
        })) {
            begun.await();
            run.cancel();
            assertThat(run.await().status()).isEqualTo(Report.Status.CANCELLED);
        }
        assertThat(Run.start(flow.withParam("command", "false"), Planning.on(TWO))
                        .await()
                        .failures())
                .singleElement()
                .satisfies(failure -> {
                    assertThat(failure.task()).contains("t");
                    assertThat(failure.message()).contains("exit code 1");
                    assertThat(failure.logTail()).contains("oh dear");
                });
    }

    @Test
    void badInputIsAFarflowExceptionThatNamesTheCause() throws Exception {
        Flow flow = words();
        Planning planning = Planning.on(TWO);

        assertThatThrownBy(() -> planning.simulate(flow, Map.of()))
                .isInstanceOf(FarflowException.class)
                .hasMessageContaining("no site");
        assertThatThrownBy(() -> planning.withStrategy("atuo").plan(flow))
                .isInstanceOf(FarflowException.class)
                .hasMessageContaining("auto");
        assertThatThrownBy(() -> Run.start(flow.withTargets("totl"), planning).await())
                .isInstanceOf(FarflowException.class)
                .hasMessageContaining("did you mean 'total'");
    }

    @Test
    void aRunCanBeCancelledWhileAnotherToolListsItsJobs() throws Exception {
        Path makefile =
                Files.writeString(folder.resolve("Makefile"), "X := $(shell touch begun; sleep 1000)\na:\n\ttouch a\n");
        try (Run run = Run.start(Flow.of(makefile), Planning.on(TWO))) {
            while (!Files.exists(folder.resolve("begun"))) {
                Thread.sleep(10);
            }
            run.cancel();
            assertThat(run.await().status()).isEqualTo(Report.Status.CANCELLED);
        }
    }
}
