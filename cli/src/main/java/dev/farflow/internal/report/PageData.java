package dev.farflow.internal.report;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.google.common.collect.Iterables;
import dev.farflow.internal.history.review.RunRecord;
import dev.farflow.internal.history.review.RunStatus;
import dev.farflow.internal.journal.RunQueries;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The JSON from which the page's scripts draw it. The long lists are rows without field names, in which a word that
 * recurs is a position in {@code words}; {@code model.js} reads them.
 */
public final class PageData {
    private static final int COSTLIEST_FILES = 10;
    private static final int MOST_FAILURES = 200;

    private final JsonGenerator json;
    private final Map<String, Integer> words = new LinkedHashMap<>();

    private PageData(JsonGenerator json) {
        this.json = json;
    }

    /** It is ASCII and holds no {@code <}, so nothing in it can end the element in which it stands. */
    public static String of(ReportContents contents) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JsonFactory.builder()
                .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                .build()
                .createGenerator(text)) {
            new PageData(json).write(contents);
        }
        return text.toString().replace("<", "\\u003c");
    }

    private void write(ReportContents contents) throws IOException {
        json.writeStartObject();
        json.writeArrayFieldStart("runs");
        for (RunSection section : contents.runs()) {
            json.writeStartObject();
            writeRun(section.run());
            rows(
                    "path",
                    section.criticalPath(),
                    leg -> List.of(
                            leg.step().name(), leg.item(), leg.waiting(), leg.moving(), leg.failed(), leg.own()));
            json.writeEndObject();
        }
        json.writeEndArray();
        if (contents.montage() != null) {
            writeMontage(contents.montage());
        }
        json.writeFieldName("words");
        json.writeArray(words.keySet().toArray(String[]::new), 0, words.size());
        json.writeEndObject();
    }

    private void writeRun(RunRecord run) throws IOException {
        RunStatus status = run.status();
        json.writeNumberField("number", status.run());
        json.writeStringField("workflow", status.workflow());
        json.writeStringField("strategy", run.strategy());
        json.writeStringField("status", status.state());
        json.writeNumberField("started", status.started().toEpochMilli());
        json.writeNumberField(
                "millis",
                status.ended() == null
                        ? 0
                        : Duration.between(status.started(), status.ended()).toMillis());
        json.writeNumberField("elapsed", run.elapsedMillis());
        json.writeNumberField("tasks", status.total());
        json.writeNumberField("recordedTasks", status.ran());
        json.writeBooleanField("detailed", run.detailed());
        json.writeObjectFieldStart("figures");
        for (Map.Entry<String, Double> figure : run.totals().entrySet()) {
            json.writeNumberField(figure.getKey(), figure.getValue());
        }
        json.writeEndObject();
        rows("nodes", run.nodes(), node -> List.of(node.site(), node.name(), node.slots()));
        rows(
                "links",
                run.links(),
                link -> List.of(
                        link.source(),
                        link.target(),
                        link.bytesPerSecond(),
                        link.plannedBytes(),
                        link.bytes(),
                        requireNonNullElse(link.wireBytes(), 0L)));
        rows(
                "attempts",
                run.attempts(),
                attempt -> List.of(
                        attempt.task(),
                        word(attempt.kind()),
                        attempt.node(),
                        attempt.start(),
                        attempt.end() - attempt.start(),
                        word(attempt.outcome()),
                        attempt.repeat() ? 1 : 0));
        writeTransfers(run);
        writeFailures(run);
    }

    private void writeTransfers(RunRecord run) throws IOException {
        Map<String, Integer> firstSuccesses = new HashMap<>();
        for (int i = 0; i < run.attempts().size() && run.attempts().get(i).succeeded(); i++) {
            firstSuccesses.putIfAbsent(run.attempts().get(i).task(), i);
        }
        rows(
                "transfers",
                run.transfers(),
                move -> List.of(
                        word(move.path()),
                        word(move.kind()),
                        move.source(),
                        move.target(),
                        move.start(),
                        move.end() - move.start(),
                        word(move.outcome()),
                        move.bytes(),
                        maker(run, move.path(), firstSuccesses)));
        List<RunRecord.FileCost> costs = run.costs();
        json.writeNumberField("filesCrossed", costs.size());
        rows(
                "costs",
                Iterables.limit(costs, COSTLIEST_FILES),
                cost -> List.of(cost.path(), cost.crossings(), cost.bytes(), cost.millis()));
    }

    /** The position of the attempt that made the file; the task's name if that is not in this run; or -1 for an input. */
    private static Object maker(RunRecord run, String path, Map<String, Integer> firstSuccesses) {
        RunQueries.Maker maker = run.makers().get(path);
        if (maker == null) {
            return -1;
        }
        Integer position = maker.run() == run.status().run() ? firstSuccesses.get(maker.task()) : null;
        return position == null ? maker.task() : position;
    }

    private void writeFailures(RunRecord run) throws IOException {
        json.writeNumberField("failureCount", run.failures().size());
        rows(
                "failures",
                Iterables.limit(run.failures(), MOST_FAILURES),
                failure -> List.of(requireNonNullElse(failure.task(), ""), failure.message(), failure.logTail()));
        rows(
                "skipped",
                run.skipped(),
                skipped -> List.of(skipped.task(), skipped.blockedBy() == null ? -1 : word(skipped.blockedBy())));
    }

    private void writeMontage(MontageSection montage) throws IOException {
        json.writeObjectFieldStart("montage");
        json.writeStringField("picture", montage.picture());
        json.writeNumberField("distinctMosaics", montage.distinctMosaics());
        json.writeBooleanField("synthetic", montage.sky().synthetic());
        json.writeNumberField("width", montage.sky().width());
        json.writeNumberField("height", montage.sky().height());
        rows(
                "images",
                montage.sky().footprints(),
                image -> List.of(image.task(), image.name(), image.x(), image.y(), image.width(), image.height()));
        json.writeEndObject();
    }

    private <T> void rows(String field, Iterable<T> items, Function<T, List<Object>> cells) throws IOException {
        json.writeArrayFieldStart(field);
        for (T item : items) {
            json.writeStartArray();
            for (Object cell : cells.apply(item)) {
                json.writeObject(cell);
            }
            json.writeEndArray();
        }
        json.writeEndArray();
    }

    private int word(String word) {
        return words.computeIfAbsent(word, unseen -> words.size());
    }
}
