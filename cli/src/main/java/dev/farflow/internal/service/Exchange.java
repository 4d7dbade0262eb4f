package dev.farflow.internal.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.output.Console;
import dev.farflow.internal.unit.Units;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.jspecify.annotations.Nullable;

/** A request and its reply. Every call blocks until it is done. */
public record Exchange(Request request, Response response) {
    public static final String JSON = "application/json";

    public @Nullable String header(String name) {
        return request.getHeaders().get(name);
    }

    /** Returns the request's method, or fails with 405 if it is not one of these. */
    String allow(String... methods) {
        if (!List.of(methods).contains(request.getMethod())) {
            response.getHeaders().put(HttpHeader.ALLOW, String.join(", ", methods));
            throw new HttpError(
                    HttpStatus.METHOD_NOT_ALLOWED_405,
                    "method",
                    "this route takes " + String.join(" or ", methods) + ", not " + request.getMethod());
        }
        return request.getMethod();
    }

    /** Reads the body, or fails with 413 at the limit, with or without a Content-Length header. */
    byte[] body(int limit) throws IOException {
        if (request.getLength() <= limit) {
            byte[] body = Content.Source.asInputStream(request).readNBytes(limit + 1);
            if (body.length <= limit) {
                return body;
            }
        }
        throw new HttpError(
                HttpStatus.PAYLOAD_TOO_LARGE_413,
                "too-large",
                "the request is larger than the limit of " + Units.formatBytes(limit)
                        + ", which farflow serve --max-request sets");
    }

    public void reply(int status, Console.JsonFields fields) throws IOException {
        reply(status, JsonText.reply(fields));
    }

    void reply(int status, byte[] json) throws IOException {
        reply(status, JSON, json);
    }

    public void reply(int status, String contentType, byte[] body) throws IOException {
        begin(status, contentType);
        if (!request.consumeAvailable()) {
            // The rest of the body would be taken for the next request.
            response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        Content.Sink.write(response, true, ByteBuffer.wrap(body));
    }

    void begin(int status, String contentType) {
        response.setStatus(status);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, contentType).put(HttpHeader.CACHE_CONTROL, "no-store");
    }

    /** Sends a part of the reply at once. */
    void send(String text) throws IOException {
        Content.Sink.write(response, false, UTF_8.encode(text));
    }
}
