package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.watch.FolderSource;
import dev.farflow.internal.watch.WatchServer;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@SuppressWarnings("try")
class WatchTest extends WorkspaceTest {
    private URI page;

    private WatchServer watch() throws IOException {
        WatchServer server = new WatchServer(0, new FolderSource(StateFolder.in(here.folder)), message -> {});
        page = URI.create(server.address());
        return server;
    }

    private String token() {
        return page.getQuery().substring("token=".length());
    }

    /** By a socket, since Java's HTTP client will not send a Host of one's choice. */
    private String send(String request, String host, String... headers) throws IOException {
        try (Socket socket = new Socket(page.getHost(), page.getPort())) {
            String lines = request + " HTTP/1.0\r\nHost: " + host + "\r\n" + String.join("\r\n", headers) + "\r\n\r\n";
            socket.getOutputStream().write(lines.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private JsonNode get(String path) throws IOException {
        String reply = send("GET " + path, page.getAuthority(), "Authorization: Bearer " + token());
        assertThat(reply).startsWith("HTTP/1.1 200");
        return new ObjectMapper().readTree(reply.substring(reply.indexOf("\r\n\r\n")));
    }

    private JsonNode awaitReportOf(String status) throws Exception {
        JsonNode[] run = {null};
        Workspace.await("the report says " + status, () -> {
            JsonNode state = get("/state");
            // A reading that is still under way may replace the report at any moment.
            if (!state.has("report") || state.get("overdue").asLong() > 0) {
                return false;
            }
            run[0] = get("/reports/" + state.get("report").asText()).at("/runs/0");
            return run[0].path("status").asText().equals(status);
        });
        return run[0];
    }

    @Test
    void itPrintsItsAddressOnceListensOnLoopbackAloneAndEndsAtCtrlC() throws Exception {
        Workspace.Running watch = here.start(Map.of(), "watch");
        try {
            page = URI.create(here.awaitLine(watch.out().getFileName().toString()));
            assertThat(page.toString()).matches("http://127\\.0\\.0\\.1:\\d+/\\?token=[0-9a-f]{64}");
            assertThat(send("GET /?" + page.getQuery(), page.getAuthority())).startsWith("HTTP/1.1 200");
            assertThat(listeningAddresses()).singleElement().asString().endsWith("0100007F");
            assertThat(here.farflow("watch", "--port", String.valueOf(page.getPort()))
                            .err())
                    .contains("cannot listen on port " + page.getPort());
        } finally {
            watch.signal("INT");
        }

        Workspace.Result result = watch.finish();
        assertThat(result.exit()).isEqualTo(130);
        assertThat(result.err()).contains("Ctrl-C").doesNotContain(token());
        assertThat(here.path(".farflow")).doesNotExist();
    }

    /** As the kernel lists them, in hexadecimal. */
    private List<String> listeningAddresses() throws IOException {
        String port = ":%04X".formatted(page.getPort());
        List<String> rows = new ArrayList<>(Files.readAllLines(Path.of("/proc/net/tcp")));
        if (Files.exists(Path.of("/proc/net/tcp6"))) {
            rows.addAll(Files.readAllLines(Path.of("/proc/net/tcp6")));
        }
        return rows.stream()
                .map(row -> row.strip().split(" +"))
                .filter(row -> row[1].endsWith(port) && row[3].equals("0A"))
                .map(row -> row[1].replace(port, ""))
                .toList();
    }

    @Test
    void aPortOutOfRangeIsRefused() {
        Workspace.Result result = here.farflow("watch", "--port", "70000");

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("--port must be from 0 to 65535");
    }

    @Test
    void everyRouteNeedsTheTokenAndALoopbackName() throws Exception {
        try (WatchServer server = watch()) {
            String own = page.getAuthority();
            String bearer = "Authorization: Bearer " + token();
            for (String path : List.of(
                    "/", "/?token=", "/?token=%zz", "/?token=" + token().substring(1), "/state", "/reports/1")) {
                assertThat(send("GET " + path, own)).as(path).startsWith("HTTP/1.1 401");
            }
            assertThat(send("GET /state", own, bearer + "0")).startsWith("HTTP/1.1 401");
            for (String host : List.of("rebound.example", "127.0.0.1.example:" + page.getPort(), "localhost.example")) {
                assertThat(send("GET /state", host, bearer)).startsWith("HTTP/1.1 403");
                assertThat(send("GET /?" + page.getQuery(), host)).startsWith("HTTP/1.1 403");
            }
            assertThat(send("POST /state", own, bearer)).startsWith("HTTP/1.1 405");
            assertThat(send("GET /reports/1", own, bearer)).startsWith("HTTP/1.1 404");

            assertThat(send("GET /?" + page.getQuery(), "localhost:8000"))
                    .startsWith("HTTP/1.1 200")
                    .contains(
                            "Referrer-Policy: no-referrer",
                            "Cache-Control: no-store",
                            "Content-Security-Policy: default-src 'none'",
                            "frame-ancestors 'none'")
                    .doesNotContain(token(), "unsafe-", "Set-Cookie", "Access-Control");
        }
    }

    @Test
    void aKilledRunIsReportedAsKilledAndTheNextOneIsFollowed() throws Exception {
        here.workflow("t: {run: '[ -e \"$here/go\" ] || sleep 600'}");
        try (WatchServer server = watch()) {
            Workspace.Running run = here.start(Map.of(), here.runArguments());
            try {
                Workspace.await(
                        "t runs", () -> get("/state").at("/live/running").asInt() == 1);
            } finally {
                run.signal("KILL");
            }
            assertThat(awaitReportOf("killed").get("number").asInt()).isEqualTo(1);

            here.write("go", "");
            here.run().succeeded();
            assertThat(awaitReportOf("succeeded").get("number").asInt()).isEqualTo(2);
        }
    }

    @Test
    void aDamagedJournalIsAProblemOnThePage() throws Exception {
        here.write(".farflow/journal.sqlite", "not a database, though long enough to be taken for one".repeat(20));
        try (WatchServer server = watch()) {
            Workspace.await("it has been read", () -> get("/state").get("known").asBoolean());

            assertThat(get("/state").get("problem").asText()).contains("journal.sqlite");
        }
    }
}
