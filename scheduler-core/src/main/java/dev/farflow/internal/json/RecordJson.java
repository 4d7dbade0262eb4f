package dev.farflow.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonIOException;
import com.google.gson.JsonParseException;
import com.google.gson.JsonSyntaxException;
import com.google.gson.ToNumberPolicy;
import com.google.gson.TypeAdapter;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.farflow.internal.protocol.Wire;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Writes records as JSON and reads them back. The form follows the classes, so both ends must be of one release. */
public final class RecordJson {
    /** The tasks of one rule share their script and much else, which would otherwise be in memory once for each. */
    private static final Interner<String> TEXTS = Interners.newWeakInterner();

    private static final Supplier<Gson> GSON = Suppliers.memoize(RecordJson::newGson);

    private RecordJson() {}

    /** Slow, and most commands only find that a file is absent. */
    private static Gson newGson() {
        return new GsonBuilder()
                .disableHtmlEscaping()
                .enableComplexMapKeySerialization()
                .serializeSpecialFloatingPointValues()
                .setObjectToNumberStrategy(ToNumberPolicy.BIG_DECIMAL)
                .registerTypeAdapter(String.class, asText(text -> text, TEXTS::intern))
                .registerTypeAdapter(
                        byte[].class, asText(Base64.getEncoder()::encodeToString, Base64.getDecoder()::decode))
                .registerTypeAdapter(Duration.class, asText(Duration::toString, Duration::parse))
                .registerTypeAdapter(Instant.class, asText(Instant::toString, Instant::parse))
                .registerTypeHierarchyAdapter(Path.class, asText(Path::toString, Path::of))
                .registerTypeAdapter(
                        OptionalInt.class,
                        RecordJson.<OptionalInt>asText(
                                number -> number.isPresent() ? String.valueOf(number.getAsInt()) : "",
                                text -> text.isEmpty() ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(text))))
                .registerTypeAdapter(
                        OptionalDouble.class,
                        RecordJson.<OptionalDouble>asText(
                                number -> number.isPresent() ? String.valueOf(number.getAsDouble()) : "",
                                text -> text.isEmpty()
                                        ? OptionalDouble.empty()
                                        : OptionalDouble.of(Double.parseDouble(text))))
                .registerTypeAdapter(
                        Wire.Hop.class,
                        asText(hop -> Base64.getEncoder().encodeToString(hop.toByteArray()), RecordJson::hop))
                .registerTypeAdapterFactory(new SealedTypes())
                .create();
    }

    private static <T> TypeAdapter<T> asText(Function<T, String> format, Function<String, T> parse) {
        return new TypeAdapter<T>() {
            @Override
            public void write(JsonWriter json, T value) throws IOException {
                json.value(format.apply(value));
            }

            @Override
            public T read(JsonReader json) throws IOException {
                return parse.apply(json.nextString());
            }
        }.nullSafe();
    }

    private static Wire.Hop hop(String text) {
        try {
            return Wire.Hop.parseFrom(Base64.getDecoder().decode(text));
        } catch (InvalidProtocolBufferException e) {
            throw new JsonSyntaxException(e);
        }
    }

    /** One line. */
    public static String format(Object value) {
        return GSON.get().toJson(value);
    }

    public static <T> T parse(String text, Class<T> type) throws IOException {
        return parse(new StringReader(text), type, "a message");
    }

    private static <T> T parse(Reader text, Class<T> type, String what) throws IOException {
        try {
            return Optional.ofNullable(GSON.get().fromJson(text, type))
                    .orElseThrow(() -> new JsonSyntaxException("it is empty"));
        } catch (JsonParseException e) {
            throw new IOException(what + " is damaged, or is from another release of Farflow: " + e.getMessage(), e);
        }
    }

    /** Replaces the file in one step, which a power cut cannot tear. Only its owner may read it. A name that ends in {@code .gz} is compressed. */
    public static void write(Path file, Object value) throws IOException {
        Path draft = Files.createTempFile(requireNonNull(file.getParent()), "draft", "");
        try {
            try (OutputStream bytes = Files.newOutputStream(draft);
                    Writer text = new BufferedWriter(new OutputStreamWriter(
                            isCompressed(file) ? new GZIPOutputStream(bytes, 1 << 16) : bytes, UTF_8))) {
                GSON.get().toJson(value, text);
            } catch (JsonIOException e) {
                throw new IOException(file + ": " + Throwables.getRootCause(e).getMessage(), e);
            }
            try (FileChannel written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
                written.force(false);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Empty if there is no such file. */
    public static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        try (InputStream bytes = Files.newInputStream(file);
                Reader text = new InputStreamReader(
                        isCompressed(file) ? new GZIPInputStream(bytes, 1 << 16) : bytes, UTF_8)) {
            return Optional.of(parse(text, type, file.toString()));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    private static boolean isCompressed(Path file) {
        return file.toString().endsWith(".gz");
    }
}
