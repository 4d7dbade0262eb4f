package dev.farflow.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import dev.farflow.internal.content.CachedDigest;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.format.Observations;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A manifest as bytes. It may list a million tasks, and JSON or protobuf would take longer to load than all its checks. */
final class ManifestCodec {
    private interface ItemWriter<T> {
        void write(T item) throws IOException;
    }

    private ManifestCodec() {}

    static void encode(Manifest manifest, DataOutputStream out) throws IOException {
        new Encoder(out).dependencies(manifest.dependencies());
        new Encoder(out).summary(manifest.summary());
    }

    static Manifest decode(ByteBuffer in) {
        return new Manifest(new Decoder(in).dependencies(), new Decoder(in).summary());
    }

    private record Encoder(DataOutputStream out) {
        void dependencies(Dependencies dependencies) throws IOException {
            list(dependencies.answers().entrySet(), answer -> {
                out.write(answer.getKey().kind().ordinal());
                text(answer.getKey().subject());
                text(answer.getValue());
            });
            list(dependencies.files(), file -> {
                out.write(file.kind().ordinal());
                text(file.path());
                version(file.version());
                text(file.cached().stamp());
                version(file.cached().version());
            });
            list(dependencies.absent(), this::text);
            list(dependencies.replicas(), this::text);
            text(dependencies.places());
        }

        void summary(Manifest.Summary summary) throws IOException {
            text(summary.workflow());
            text(summary.strategy());
            list(summary.warnings(), this::text);
            list(summary.resultsAtHome(), this::text);
            list(summary.resultsLeft(), this::text);
            list(summary.placements(), placement -> {
                text(placement.task());
                text(placement.site());
                text(placement.node());
            });
            list(summary.staleFiles(), remark -> {
                text(remark.subject());
                text(remark.message());
            });
        }

        private void version(Version version) throws IOException {
            text(version.digest());
            out.writeLong(version.bytes());
            out.writeInt(version.mode());
        }

        private <T> void list(Collection<T> items, ItemWriter<T> writer) throws IOException {
            out.writeInt(items.size());
            for (T item : items) {
                writer.write(item);
            }
        }

        /** Most texts are short, and their length takes one byte. */
        private void text(String text) throws IOException {
            byte[] bytes = text.getBytes(UTF_8);
            out.write(Math.min(bytes.length, Byte.MAX_VALUE));
            if (bytes.length >= Byte.MAX_VALUE) {
                out.writeInt(bytes.length);
            }
            out.write(bytes);
        }
    }

    private record Decoder(ByteBuffer in) {
        Dependencies dependencies() {
            return new Dependencies(
                    ImmutableMap.copyOf(list(() -> Map.entry(question(), text()))),
                    list(() -> new FileFact(
                            FileFact.Kind.values()[in.get()], text(), version(), new CachedDigest(text(), version()))),
                    list(this::text),
                    list(this::text),
                    text());
        }

        Manifest.Summary summary() {
            return new Manifest.Summary(
                    text(),
                    text(),
                    list(this::text),
                    list(this::text),
                    list(this::text),
                    list(() -> new Outcome.Placement(text(), text(), text(), List.of())),
                    list(() -> new Remark(Remark.Kind.STALE_FILE, text(), text())));
        }

        private Observations.Question question() {
            return new Observations.Question(Observations.Question.Kind.values()[in.get()], text());
        }

        private Version version() {
            return new Version(text(), in.getLong(), in.getInt());
        }

        private <T> List<T> list(Supplier<T> reader) {
            int size = in.getInt();
            List<T> items = new ArrayList<>(size);
            while (items.size() < size) {
                items.add(reader.get());
            }
            return items;
        }

        private String text() {
            int length = in.get();
            byte[] bytes = new byte[length == Byte.MAX_VALUE ? in.getInt() : length];
            in.get(bytes);
            return new String(bytes, UTF_8);
        }
    }
}
