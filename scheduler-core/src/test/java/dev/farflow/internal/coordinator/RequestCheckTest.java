package dev.farflow.internal.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.workflow.Demand;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestCheckTest {
    private final RequestCheck check = new RequestCheck();

    private void add(
            int cores, long askedMegabytes, double seconds, double busy, long peakMegabytes, boolean succeeded) {
        Wire.Usage usage = Wire.Usage.newBuilder()
                .setCpuMillis((long) (busy * seconds * 1000))
                .setPeakBytes(peakMegabytes * 1_000_000)
                .build();
        check.add("align", new Demand(cores, askedMegabytes * 1_000_000, Map.of()), seconds, usage, succeeded);
    }

    private String said() {
        return check.remarks().stream().map(Remark::message).collect(Collectors.joining("|"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 |     0 | 60 | 1.0 |  500 | true  | ''
            2 |  1000 | 60 | 1.0 | 1200 | true  | ''
            1 |   400 | 60 | 0.0 |    5 | true  | ''
            8 | 16000 |  1 | 1.0 |  100 | true  | ''
            8 | 16000 | 60 | 1.0 |  100 | false | ''
            1 |     0 | 60 | 7.9 |  500 | true  | align asks for 1 core but kept 7.9 busy
            1 |     0 | 60 | 1.0 | 9000 | true  | align asks for no memory but used up to 9.00 GB
            1 |  1000 | 60 | 1.0 | 3000 | false | align asks for 1.00 GB of memory but used up to 3.00 GB
            8 | 16000 | 60 | 1.0 |  100 | true  | align asks for 16.0 GB of memory but used at most 100 MB, and asks for 8 cores but kept at most 1.0 busy
            """)
    void onlyARequestThatIsFarOffOverALongAttemptIsPointedOut(
            int cores, long asked, double seconds, double busy, long peak, boolean succeeded, String expected) {
        add(cores, asked, seconds, busy, peak, succeeded);
        add(cores, asked, seconds, busy, peak, succeeded);

        assertThat(said()).isEqualTo(expected);
    }

    @Test
    void aRequestThatOneTaskOfTheKindNeedsIsNotTooLarge() {
        add(8, 16_000, 60, 1, 100, true);
        add(8, 16_000, 60, 7, 12_000, true);
        add(8, 16_000, 60, 1, 100, true);

        assertThat(said()).isEmpty();
    }
}
