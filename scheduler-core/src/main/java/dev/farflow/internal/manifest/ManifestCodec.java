package dev.farflow.internal.manifest;

import com.google.common.collect.ImmutableMap;
import dev.farflow.internal.content.CachedDigest;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.format.Observations;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A manifest as bytes. */
final class ManifestCodec {
    private ManifestCodec() {}

    static void encode(Manifest manifest, BinaryWriter out) throws IOException {
        encode(manifest.dependencies(), out);
        encode(manifest.summary(), out);
        out.text(manifest.graph());
    }

    static Manifest decode(BinaryReader in) {
        return new Manifest(dependencies(in), summary(in), in.text());
    }

    private static void encode(Dependencies dependencies, BinaryWriter out) throws IOException {
        out.list(dependencies.answers().entrySet(), answer -> {
            out.text(answer.getKey().kind().name());
            out.text(answer.getKey().subject());
            out.text(answer.getValue());
        });
        out.list(dependencies.files(), file -> {
            out.text(file.kind().name());
            out.text(file.path());
            encode(file.version(), out);
            out.text(file.cached().stamp());
            encode(file.cached().version(), out);
        });
        out.texts(dependencies.absent());
        out.texts(dependencies.replicas());
        out.text(dependencies.places());
    }

    private static Dependencies dependencies(BinaryReader in) {
        return new Dependencies(
                ImmutableMap.copyOf(in.list(() -> Map.entry(
                        new Observations.Question(Observations.Question.Kind.valueOf(in.text()), in.text()),
                        in.text()))),
                in.list(() -> new FileFact(
                        FileFact.Kind.valueOf(in.text()),
                        in.text(),
                        version(in),
                        new CachedDigest(in.text(), version(in)))),
                in.texts(),
                in.texts(),
                in.text());
    }

    private static void encode(Manifest.Summary summary, BinaryWriter out) throws IOException {
        out.text(summary.workflow());
        out.text(summary.strategy());
        out.texts(summary.warnings());
        out.texts(summary.resultsAtHome());
        out.texts(summary.resultsLeft());
        out.list(summary.placements(), placement -> {
            out.text(placement.task());
            out.text(placement.site());
            out.text(placement.node());
        });
        out.list(summary.staleFiles(), remark -> {
            out.text(remark.subject());
            out.text(remark.message());
        });
    }

    private static Manifest.Summary summary(BinaryReader in) {
        return new Manifest.Summary(
                in.text(),
                in.text(),
                in.texts(),
                in.texts(),
                in.texts(),
                in.list(() -> new Outcome.Placement(in.text(), in.text(), in.text(), List.of())),
                in.list(() -> new Remark(Remark.Kind.STALE_FILE, in.text(), in.text())));
    }

    private static void encode(Version version, BinaryWriter out) throws IOException {
        out.text(version.digest());
        out.number(version.bytes());
        out.number(version.mode());
    }

    private static Version version(BinaryReader in) {
        return new Version(in.text(), in.number(), in.count());
    }
}
