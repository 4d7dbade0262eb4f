package dev.farflow.internal.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.report.PageTemplate;
import dev.farflow.internal.service.BearerToken;
import dev.farflow.internal.service.Exchange;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * The page, and the two routes that it reads. The page's address holds the token, and its script sends that as a header.
 * A cookie would also go to every other server on 127.0.0.1.
 */
final class WatchRoutes extends Handler.Abstract {
    static final String TOKEN_QUERY = "token=";

    /** With any port, since an SSH tunnel may change that. Any other name is a web site's that was pointed at loopback. */
    private static final Pattern OWN_HOST =
            Pattern.compile("(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d+)?", Pattern.CASE_INSENSITIVE);

    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final BearerToken token;
    private final RunFollower follower;
    private final byte[] page;
    private final String policy;

    WatchRoutes(BearerToken token, RunFollower follower) throws IOException {
        PageTemplate template =
                PageTemplate.read(WatchRoutes.class, List.of("live.css"), List.of("patch.js", "live.js", "main.js"));
        this.token = token;
        this.follower = follower;
        this.page = template.fill(Map.of()).getBytes(UTF_8);
        this.policy = template.policy() + "; connect-src 'self'; frame-ancestors 'none'";
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback)
            throws IOException, InterruptedException {
        response.getHeaders()
                .put("Content-Security-Policy", policy)
                .put("Referrer-Policy", "no-referrer")
                .put("X-Content-Type-Options", "nosniff")
                .put("Cross-Origin-Resource-Policy", "same-origin");
        Exchange exchange = new Exchange(request, response);
        String host = exchange.header("Host");
        String path = Request.getPathInContext(request);
        if (host == null || !OWN_HOST.matcher(host).matches()) {
            refuse(exchange, HttpStatus.FORBIDDEN_403, "This page answers only as 127.0.0.1 or localhost.");
        } else if (!hasToken(exchange, path)) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
            refuse(
                    exchange,
                    HttpStatus.UNAUTHORIZED_401,
                    "The token is missing or wrong. Open the whole address that farflow watch printed.");
        } else if (!request.getMethod().equals("GET")) {
            response.getHeaders().put(HttpHeader.ALLOW, "GET");
            refuse(exchange, HttpStatus.METHOD_NOT_ALLOWED_405, "This page can only be read.");
        } else {
            route(exchange, path);
        }
        callback.succeeded();
        return true;
    }

    private boolean hasToken(Exchange exchange, String path) {
        String query = exchange.request().getHttpURI().getQuery();
        return path.equals("/")
                ? query != null && query.startsWith(TOKEN_QUERY) && token.is(query.substring(TOKEN_QUERY.length()))
                : token.accepts(exchange.header("Authorization"));
    }

    private void route(Exchange exchange, String path) throws IOException, InterruptedException {
        Optional<RunFollower.Report> report = follower.report();
        if (path.equals("/")) {
            exchange.reply(HttpStatus.OK_200, "text/html; charset=utf-8", page);
        } else if (path.equals("/state")) {
            RunFollower.News news = follower.news(PATIENCE);
            exchange.reply(HttpStatus.OK_200, json -> LiveJson.write(news, json));
        } else if (report.isPresent() && path.equals("/reports/" + report.get().id())) {
            exchange.reply(HttpStatus.OK_200, Exchange.JSON, report.get().json().getBytes(UTF_8));
        } else {
            refuse(exchange, HttpStatus.NOT_FOUND_404, "There is nothing at this address.");
        }
    }

    private static void refuse(Exchange exchange, int status, String message) throws IOException {
        exchange.reply(status, "text/plain; charset=utf-8", (message + "\n").getBytes(UTF_8));
    }
}
