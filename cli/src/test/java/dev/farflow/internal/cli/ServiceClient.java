package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Talks to a service, and checks every reply against the OpenAPI document. */
record ServiceClient(String address, String token) {
    static final ObjectMapper JSON = new ObjectMapper();
    private static final String RESOURCE = "dev/farflow/internal/service/openapi.json";
    static final JsonNode DOCUMENT = document();

    /** It resolves references on the class path, and fetches none. */
    private static final SchemaRegistry SCHEMAS = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private static final Pattern EVENT = Pattern.compile("id: (.+)\nevent: (.+)\ndata: (.+)");

    record Reply(int status, String text) {
        JsonNode json(int expected) throws IOException {
            assertThat(status).as(text).isEqualTo(expected);
            return JSON.readTree(text);
        }

        String cause(int expected) throws IOException {
            return json(expected).at("/error/message").asText();
        }
    }

    record Heard(String id, String type, JsonNode data) {}

    private static JsonNode document() {
        try (InputStream bytes = ClassLoader.getSystemResourceAsStream(RESOURCE)) {
            return JSON.readTree(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Reply get(String path) throws Exception {
        return send(request(path));
    }

    /** The body has single quotes for double ones. */
    Reply send(String method, String path, String body) throws Exception {
        String json = body.replace('\'', '"');
        Reply reply = send(request(path).method(method, BodyPublishers.ofString(json)));
        if (reply.status() < 300 && !body.isEmpty()) {
            check(operation(method, "/v1/" + path) + "/requestBody/content/application~1json/schema", json);
        }
        return reply;
    }

    HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address + "/v1/" + path));
        return token == null ? request : request.header("Authorization", "Bearer " + token);
    }

    Reply send(HttpRequest.Builder request) throws Exception {
        HttpResponse<String> response = HTTP.send(request.build(), BodyHandlers.ofString());
        String described = describe(response);
        String type = response.headers().firstValue("Content-Type").orElse("");
        if (!DOCUMENT.at(described).has("content")) {
            assertThat(response.body()).isEmpty();
        } else if (DOCUMENT.at(described + "/content").has("text/event-stream")) {
            assertThat(type).isEqualTo("text/event-stream");
        } else {
            assertThat(type).isEqualTo("application/json");
            check(described + "/content/application~1json/schema", response.body());
        }
        return new Reply(response.statusCode(), response.body());
    }

    /** Follows a run to its end. */
    List<Heard> events(String name, String lastId) throws Exception {
        HttpRequest.Builder request = request("runs/" + name + "/events");
        Reply reply = send(lastId == null ? request : request.header("Last-Event-ID", lastId));
        assertThat(reply.status()).as(reply.text()).isEqualTo(200);
        return parseEvents(reply.text());
    }

    /** Returns once the stream is open. */
    InputStream openEvents(String name) throws Exception {
        HttpResponse<InputStream> response =
                HTTP.send(request("runs/" + name + "/events").build(), BodyHandlers.ofInputStream());
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }

    static List<Heard> parseEvents(String stream) throws IOException {
        String types = operation("GET", "/v1/runs/any/events") + "/responses/200/content/text~1event-stream/x-events/";
        List<Heard> events = new ArrayList<>();
        for (String frame : stream.split("\n\n")) {
            if (!frame.equals(":")) {
                Matcher event = EVENT.matcher(frame);
                assertThat(event.matches()).as(frame).isTrue();
                check(types + event.group(2), event.group(3));
                events.add(new Heard(event.group(1), event.group(2), JSON.readTree(event.group(3))));
            }
        }
        return events;
    }

    /** Waits for the run to end. */
    JsonNode report(String name) throws Exception {
        events(name, null);
        return get("runs/" + name + "/report").json(200);
    }

    private static String operation(String method, String path) {
        return "/paths/"
                + path.replaceFirst("/runs/[^/]+", "/runs/{name}")
                        .replaceFirst("/additions/[^/]+", "/additions/{id}")
                        .replace("/", "~1")
                + "/" + method.toLowerCase(Locale.ROOT);
    }

    /** Where the document describes the reply. An operation must list each status that the tests meet. */
    private static String describe(HttpResponse<?> response) {
        String operation = operation(response.request().method(), response.uri().getRawPath());
        if (DOCUMENT.at(operation).isMissingNode()) {
            return "/components/responses/Other";
        }
        String pointer = operation + "/responses/" + response.statusCode();
        assertThat(DOCUMENT.at(pointer).isObject()).as(pointer).isTrue();
        return resolve(pointer);
    }

    private static String resolve(String pointer) {
        return DOCUMENT.at(pointer).has("$ref")
                ? DOCUMENT.at(pointer + "/$ref").asText().substring(1)
                : pointer;
    }

    static void check(String pointer, String json) throws IOException {
        assertThat(DOCUMENT.at(pointer).isObject()).as(pointer).isTrue();
        assertThat(SCHEMAS.getSchema(SchemaLocation.of("classpath:" + RESOURCE + "#" + resolve(pointer)))
                        .validate(JSON.readTree(json)))
                .as(json)
                .isEmpty();
    }
}
