package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.session.SiteCheck;
import dev.farflow.internal.site.Link;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.unit.Units;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code sites check} found. */
public record SiteCheckSummary(SiteCheck check) {

    public String text() {
        if (check.sites().isEmpty()) {
            return "The file is valid. All its sites are local, so there is nothing to reach.";
        }
        StringJoiner text = new StringJoiner("\n");
        for (SiteCheck.SiteReport report : check.sites()) {
            Site site = report.site();
            text.add(site.name() + ": " + (report.faults().isEmpty() ? "ok" : "FAILED")
                    + (report.host().isEmpty()
                            ? ""
                            : "; Java " + report.java() + " on " + report.host() + "; "
                                    + site.shapes().stream()
                                            .map(SiteCheckSummary::describe)
                                            .collect(Collectors.joining(", "))
                                    + "; "
                                    + (report.freeBytes().isPresent()
                                            ? Units.formatBytes(
                                                            report.freeBytes().getAsLong()) + " free in scratch"
                                            : "its nodes come only with a run, and were not checked")));
            report.faults().forEach(fault -> text.add(fault.indent(2).stripTrailing()));
            report.warnings().forEach(warning -> text.add("  warning: " + warning.replace("\n", "\n    ")));
        }
        if (!check.links().isEmpty()) {
            Table table = new Table(3, "from", "to", "route", "bandwidth", "latency");
            check.links()
                    .forEach(link -> table.add(
                            link.from(),
                            link.to(),
                            Words.route(link.route()),
                            bandwidth(link.link()),
                            latency(link.link())));
            text.add("")
                    .add(table.toString())
                    .add("")
                    .add(
                            "Each figure is from a second or so, and a busy host lowers it. For the planner, put this in the sites file:")
                    .add("network:")
                    .add("  links:");
            slowerDirections()
                    .forEach((ends, link) -> text.add("    - {between: ['" + ends.get(0) + "', '" + ends.get(1)
                            + "'], bandwidth: " + bandwidth(link) + ", latency: " + latency(link) + "}"));
        }
        return text.toString();
    }

    private static String describe(Shape shape) {
        long gpus = shape.size().gpus();
        return (shape.job() == null ? "" : "up to ") + Words.count(shape.nodes().size(), "node") + " of "
                + Words.count(shape.size().cores(), "slot")
                + (gpus == 0 ? "" : " and " + Words.count(gpus, "GPU"))
                + (Double.isFinite(shape.timeLimitSeconds())
                        ? " for " + Units.formatSeconds(shape.timeLimitSeconds()) + " each"
                        : "");
    }

    /** The slower direction of each link, since an entry in a sites file covers both. */
    private Map<List<String>, Link> slowerDirections() {
        Map<List<String>, Link> links = new LinkedHashMap<>();
        check.links()
                .forEach(link -> links.merge(
                        Stream.of(link.from(), link.to()).sorted().toList(),
                        link.link(),
                        (one, other) -> one.bytesPerSecond() <= other.bytesPerSecond() ? one : other));
        return links;
    }

    private static String bandwidth(Link link) {
        return String.format(Locale.ROOT, "%.1fMbit/s", Math.max(0.1, link.bytesPerSecond() * 8 / 1e6));
    }

    private static String latency(Link link) {
        return String.format(Locale.ROOT, "%.1fms", link.latencySeconds() * 1000);
    }

    private static void writeTexts(JsonGenerator json, String name, List<String> texts) throws IOException {
        json.writeArrayFieldStart(name);
        for (String text : texts) {
            json.writeString(text);
        }
        json.writeEndArray();
    }

    public void writeJson(JsonGenerator json) throws IOException {
        json.writeStringField("status", check.passed() ? "succeeded" : "failed");
        json.writeArrayFieldStart("sites");
        for (SiteCheck.SiteReport report : check.sites()) {
            json.writeStartObject();
            json.writeStringField("name", report.site().name());
            writeTexts(json, "faults", report.faults());
            writeTexts(json, "warnings", report.warnings());
            if (!report.host().isEmpty()) {
                json.writeStringField("host", report.host());
                json.writeStringField("java", report.java());
                json.writeNumberField("slots", report.site().slots());
            }
            if (report.freeBytes().isPresent()) {
                json.writeNumberField("freeBytes", report.freeBytes().getAsLong());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeArrayFieldStart("links");
        for (SiteCheck.LinkReport link : check.links()) {
            json.writeStartObject();
            json.writeStringField("from", link.from());
            json.writeStringField("to", link.to());
            json.writeStringField("route", Words.route(link.route()));
            json.writeNumberField("bytesPerSecond", Math.round(link.link().bytesPerSecond()));
            json.writeNumberField("latencySeconds", link.link().latencySeconds());
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
