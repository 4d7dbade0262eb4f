package dev.farflow.internal.service;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.coordinator.RunClosedException;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.output.ErrorJson;
import dev.farflow.internal.provider.SiteException;
import java.io.IOException;
import org.eclipse.jetty.http.HttpStatus;

/** A failed request: the HTTP status, kind and message of the reply. */
final class HttpError extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String kind;

    HttpError(int status, String kind, String message) {
        super(message);
        this.status = status;
        this.kind = kind;
    }

    static HttpError notFound(String message) {
        return new HttpError(HttpStatus.NOT_FOUND_404, "not-found", message);
    }

    static HttpError conflict(String message) {
        return new HttpError(HttpStatus.CONFLICT_409, "conflict", message);
    }

    static HttpError busy(String message) {
        return new HttpError(HttpStatus.TOO_MANY_REQUESTS_429, "busy", message);
    }

    static HttpError stopping() {
        return new HttpError(HttpStatus.SERVICE_UNAVAILABLE_503, "interrupted", "the service is stopping");
    }

    static HttpError about(Throwable cause) {
        if (cause instanceof HttpError error) {
            return error;
        } else if (cause instanceof RunClosedException) {
            return conflict(String.valueOf(cause.getMessage()));
        }
        RunError error = RunError.of(cause);
        return switch (error.kind()) {
            // A refused login is for the operator to put right, and no fault of the request.
            case INPUT ->
                cause instanceof SiteException
                        ? system(error.message())
                        : new HttpError(HttpStatus.BAD_REQUEST_400, "input", error.message());
            case SYSTEM -> system(error.message());
            case INTERRUPTED -> stopping();
            case INTERNAL -> new HttpError(HttpStatus.INTERNAL_SERVER_ERROR_500, "internal", error.message());
        };
    }

    private static HttpError system(String message) {
        return new HttpError(HttpStatus.INTERNAL_SERVER_ERROR_500, "system", message);
    }

    int status() {
        return status;
    }

    void writeJson(JsonGenerator json) throws IOException {
        ErrorJson.write(json, "failed", kind, String.valueOf(getMessage()));
    }
}
