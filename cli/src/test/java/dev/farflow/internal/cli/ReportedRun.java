package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A run as the report's scripts get it. */
record ReportedRun(JsonNode run, JsonNode words) {

    /** A step of the critical path, by the name of its task or file. */
    record Leg(String step, String name, long waiting, long moving, long failed, long own) {}

    /** Also checks that the critical path adds up to the headline's time, as it must for any run. */
    static ReportedRun of(Workspace here, String... options) throws IOException {
        here.farflow(Stream.concat(Stream.of("report"), Stream.of(options)).toArray(String[]::new))
                .succeeded();
        Matcher data = Pattern.compile("id=\"data\">([^<]*)</script>").matcher(here.read("report.html"));
        assertThat(data.find()).isTrue();
        JsonNode page = new ObjectMapper().readTree(data.group(1));
        ReportedRun reported = new ReportedRun(page.at("/runs/0"), page.get("words"));
        long[] parts = reported.path().stream()
                .flatMap(leg -> Stream.of(leg.waiting(), leg.moving(), leg.failed(), leg.own()))
                .mapToLong(Long::longValue)
                .toArray();
        assertThat(Arrays.stream(parts)).allMatch(part -> part >= 0);
        assertThat(Arrays.stream(parts).sum())
                .isEqualTo(reported.run().get("elapsed").asLong());
        return reported;
    }

    List<Leg> path() {
        return Streams.stream(run.get("path"))
                .map(row -> new Leg(
                        row.get(0).asText(),
                        name(row.get(0).asText(), row.get(1).asInt()),
                        row.get(2).asLong(),
                        row.get(3).asLong(),
                        row.get(4).asLong(),
                        row.get(5).asLong()))
                .toList();
    }

    private String name(String step, int item) {
        if (item < 0) {
            return "";
        }
        return step.equals("DELIVERY")
                ? word(run.get("transfers").get(item).get(0))
                : run.get("attempts").get(item).get(0).asText();
    }

    /** Empty for -1. */
    String word(JsonNode position) {
        return words.path(position.asInt()).asText();
    }
}
