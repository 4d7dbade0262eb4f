package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.ObjectArrays;
import dev.farflow.internal.cli.ReportedRun.Leg;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The critical path of real runs. Only lower bounds are put on times, since a busy machine makes anything slower. */
class ReportPathTest extends WorkspaceTest {

    /** Checks that the path explains the time that the run itself printed. */
    private List<Leg> pathOfARun(String... options) throws IOException {
        Workspace.Result result = here.run(ObjectArrays.concat(options, "--json"));
        ReportedRun report = ReportedRun.of(here);
        assertThat(report.run().get("elapsed").asDouble())
                .isCloseTo(1000 * result.json().get("elapsedSeconds").asDouble(), within(1.0));
        assertThat(report.path().get(0).step()).isEqualTo("STARTUP");
        return report.path().stream().filter(leg -> !leg.name().isEmpty()).toList();
    }

    @Test
    void aSlowDeliveryIsAStepOfItsOwn() throws IOException {
        here.sites(TWO_SITES + "\nnetwork: {bandwidth: 8Mbit/s, emulate: true}");
        here.workflow("make: {site: b, outputs: [big], run: head -c 1000000 /dev/urandom > big}");

        List<Leg> path = pathOfARun();

        assertThat(path).extracting(leg -> leg.step() + " " + leg.name()).containsExactly("TASK make", "DELIVERY big");
        assertThat(path.get(1).own()).isGreaterThan(700);
    }

    @Test
    void aWaitBehindAfterLeadsToTheTaskThatWasAwaited() throws IOException {
        here.sites(TWO_SITES);
        here.workflow("""
                quick: {run: 'true'}
                slow: {after: [quick], run: sleep 0.4}
                last: {after: [quick, slow], run: 'true'}
                """);

        List<Leg> path = pathOfARun();

        assertThat(path)
                .extracting(leg -> leg.step() + " " + leg.name())
                .containsExactly("TASK quick", "AFTER slow", "AFTER last");
        assertThat(path.get(1).own()).isGreaterThan(300);
    }

    @Test
    void failedAttemptsCountWhetherOrNotTheTaskSucceedsInTheEnd() throws IOException {
        here.workflow("""
                flaky: {retries: 1, outputs: [x], run: '[ -e "$here/tried" ] || { touch "$here/tried"; sleep 0.4; exit 1; }; touch x'}
                broken: {inputs: [x], run: sleep 0.4; exit 1}
                """);

        List<Leg> path = pathOfARun();

        assertThat(path).extracting(Leg::name).containsExactly("flaky", "broken");
        assertThat(path).allMatch(leg -> leg.failed() > 300);
        assertThat(path.get(1).own()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void itAddsUpForAnyWorkflowAndForTheRunThatFollows(int seed) throws IOException {
        Random dice = new Random(seed);
        here.sites(TWO_SITES + "\nnetwork: {bandwidth: 80Mbit/s, emulate: true}");
        here.workflow(IntStream.range(0, 10).mapToObj(i -> randomTask(i, dice)).collect(Collectors.joining("\n")));
        String[] options = seed % 2 == 0 ? new String[] {"--keep-going"} : new String[0];

        assertThat(pathOfARun(options)).isNotEmpty();
        assertThat(pathOfARun(options)).extracting(Leg::name).doesNotHaveDuplicates();
    }

    /** A quarter fail at their first attempt, and half of those have a retry. */
    private static String randomTask(int i, Random dice) {
        String failure = dice.nextInt(4) == 0 ? "mkdir \"$here/tried" + i + "\" && exit 1; " : "";
        return "t%d: {site: %s, retries: %d, inputs: [%s], after: [%s], outputs: [f%1$d], run: 'sleep 0.0%d; %shead -c %d /dev/urandom > f%1$d'}"
                .formatted(
                        i,
                        dice.nextBoolean() ? "a" : "b",
                        dice.nextInt(2),
                        i > 0 && dice.nextBoolean() ? "f" + dice.nextInt(i) : "",
                        i > 0 && dice.nextBoolean() ? "t" + dice.nextInt(i) : "",
                        dice.nextInt(6),
                        failure,
                        dice.nextInt(400_000));
    }
}
