package dev.farflow.internal.service;

import com.google.common.base.Throwables;
import com.google.common.io.Resources;
import dev.farflow.internal.coordinator.TaskOutcome;
import dev.farflow.internal.output.Console;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;

/** The routes of {@code openapi.json}, all behind the token. */
final class Routes extends Handler.Abstract {
    private static final Pattern OF_A_RUN =
            Pattern.compile("/v1/runs/([^/]+)(|/events|/report|/cancel|/close|/outcomes)");
    private static final Pattern ADDITION = Pattern.compile("/v1/runs/([^/]+)/additions/([^/]+)");
    private static final Duration HEARTBEAT = Duration.ofSeconds(10);
    private static final int MAX_BODIES = 8;
    private static final int MAX_FOLLOWERS = 64;

    private final ServiceSettings settings;
    private final BearerToken token;
    private final Runs runs;
    private final FileSystem emptyFileSystem;
    private final Consumer<String> log;
    private final Semaphore bodies = new Semaphore(MAX_BODIES);
    private final Semaphore followers = new Semaphore(MAX_FOLLOWERS);

    Routes(ServiceSettings settings, BearerToken token, Runs runs, FileSystem emptyFileSystem, Consumer<String> log) {
        this.settings = settings;
        this.token = token;
        this.runs = runs;
        this.emptyFileSystem = emptyFileSystem;
        this.log = log;
    }

    /** Replies in our JSON form when Jetty itself refuses a request, as for a malformed address. */
    static boolean handleJettyError(Request request, Response response, Callback callback) {
        int status = response.getStatus();
        Object cause = Objects.requireNonNullElse(
                request.getAttribute(ErrorHandler.ERROR_MESSAGE), HttpStatus.getMessage(status));
        new Exchange(request, response).begin(status, Exchange.JSON);
        response.write(
                true,
                ByteBuffer.wrap(JsonText.reply(new HttpError(status, "http", cause.toString())::writeJson)),
                callback);
        return true;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws IOException {
        Exchange exchange = new Exchange(request, response);
        try {
            authorise(exchange);
            route(exchange, Request.getPathInContext(request));
        } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError e) {
            if (response.isCommitted()) {
                callback.failed(e);
                return true;
            }
            HttpError error = HttpError.about(e);
            if (error.status() == HttpStatus.INTERNAL_SERVER_ERROR_500) {
                log.accept(Throwables.getStackTraceAsString(e));
            }
            exchange.reply(error.status(), error::writeJson);
        }
        callback.succeeded();
        return true;
    }

    private void authorise(Exchange exchange) {
        if (!token.accepts(exchange.header("Authorization"))) {
            exchange.response().getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
            throw new HttpError(
                    HttpStatus.UNAUTHORIZED_401,
                    "token",
                    "the token is missing or wrong; send it as the header Authorization: Bearer TOKEN");
        }
    }

    private void route(Exchange exchange, String path) throws IOException, InterruptedException {
        switch (path) {
            case "/v1/openapi.json" -> {
                exchange.allow("GET");
                exchange.reply(
                        HttpStatus.OK_200, Resources.toByteArray(Resources.getResource(Routes.class, "openapi.json")));
            }
            case "/v1/plans" -> plan(exchange);
            case "/v1/runs" -> list(exchange);
            default -> {
                Matcher run = OF_A_RUN.matcher(path);
                Matcher addition = ADDITION.matcher(path);
                if (run.matches()) {
                    routeToRun(exchange, run.group(1), run.group(2));
                } else if (addition.matches()) {
                    add(exchange, addition.group(1), addition.group(2));
                } else {
                    throw HttpError.notFound("there is no such route; /v1/openapi.json lists them");
                }
            }
        }
    }

    private void routeToRun(Exchange exchange, String name, String part) throws IOException, InterruptedException {
        switch (part) {
            case "/events" -> follow(exchange, name);
            case "/report" -> {
                exchange.allow("GET");
                exchange.reply(HttpStatus.OK_200, runs.report(name));
            }
            case "/outcomes" -> outcomes(exchange, name);
            case "/close" -> {
                exchange.allow("POST");
                exchange.reply(HttpStatus.ACCEPTED_202, runs.closeRun(name)::writeJson);
            }
            case "/cancel" -> {
                exchange.allow("POST");
                exchange.reply(HttpStatus.ACCEPTED_202, runs.cancel(name)::writeJson);
            }
            default -> {
                if (exchange.allow("GET", "PUT").equals("GET")) {
                    exchange.reply(HttpStatus.OK_200, runs.state(name)::writeJson);
                } else {
                    answerBody(
                            exchange,
                            HttpStatus.ACCEPTED_202,
                            body -> runs.submit(RunRequest.of(name, RequestBody.parse(body), settings.platform()))
                                    ::writeJson);
                }
            }
        }
    }

    private void plan(Exchange exchange) throws IOException, InterruptedException {
        exchange.allow("POST");
        answerBody(
                exchange,
                HttpStatus.OK_200,
                body -> PlanRequest.answer(RequestBody.parse(body), settings.platform(), emptyFileSystem)::writeJson);
    }

    private void add(Exchange exchange, String name, String id) throws IOException, InterruptedException {
        exchange.allow("PUT");
        answerBody(exchange, HttpStatus.ACCEPTED_202, body -> {
            List<String> tasks = runs.additions(name).add(id, body);
            return json -> {
                json.writeArrayFieldStart("tasks");
                for (String task : tasks) {
                    json.writeString(task);
                }
                json.writeEndArray();
            };
        });
    }

    private void outcomes(Exchange exchange, String name) throws IOException {
        exchange.allow("GET");
        List<TaskOutcome> outcomes = runs.additions(name).outcomes();
        exchange.reply(HttpStatus.OK_200, json -> {
            json.writeArrayFieldStart("outcomes");
            for (TaskOutcome outcome : outcomes) {
                json.writeStartObject();
                Additions.writeJson(json, outcome);
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    private interface Answer {
        Console.JsonFields to(byte[] body) throws IOException, InterruptedException;
    }

    /** Limits how many bodies are handled at once, since each holds a whole workflow in memory. */
    private void answerBody(Exchange exchange, int status, Answer answer) throws IOException, InterruptedException {
        if (!bodies.tryAcquire()) {
            throw HttpError.busy(
                    MAX_BODIES + " workflows are being read or planned already; try again when one is done");
        }
        try {
            exchange.reply(status, answer.to(exchange.body(settings.maxRequestBytes())));
        } finally {
            bodies.release();
        }
    }

    private void list(Exchange exchange) throws IOException {
        exchange.allow("GET");
        exchange.reply(HttpStatus.OK_200, json -> {
            json.writeArrayFieldStart("runs");
            for (RunState run : runs.states()) {
                json.writeRawValue(JsonText.of(run::writeJson));
            }
            json.writeEndArray();
        });
    }

    private void follow(Exchange exchange, String name) throws IOException, InterruptedException {
        exchange.allow("GET");
        EventLog.Reader events = runs.events(name).after(exchange.header("Last-Event-ID"));
        if (events.isDone()) {
            // Status 204 tells a server-sent events client to stop reconnecting.
            exchange.response().setStatus(HttpStatus.NO_CONTENT_204);
            return;
        }
        if (!followers.tryAcquire()) {
            throw HttpError.busy(
                    MAX_FOLLOWERS + " event streams are open already; close one, or ask for the run's status");
        }
        try {
            exchange.begin(HttpStatus.OK_200, "text/event-stream");
            exchange.send(EventLog.HEARTBEAT_COMMENT);
            while (!events.isDone()) {
                exchange.send(events.next(HEARTBEAT));
            }
        } finally {
            followers.release();
        }
    }
}
