package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import dev.farflow.internal.service.Service;
import dev.farflow.internal.service.ServiceSettings;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The routes, with the service inside this JVM. */
class ServiceTest extends WorkspaceTest {
    static final String TOKEN = "a-token-for-the-tests";
    private static final String HELLO = "{'tasks': {'hello': {'outputs': ['out'], 'run': 'echo hello > out'}}}";
    private static final int MAX_BYTES = 4000;

    private Service service;
    private ServiceClient client;

    /** Its second task waits for the file {@code go}. */
    static String gated(Workspace here) {
        return """
                {'params': {'here': '%s'}, 'workflow': {'params': {'here': ''}, 'tasks': {
                  'first': {'outputs': ['a'], 'run': 'echo one > a'},
                  'second': {'inputs': ['a'], 'outputs': ['b'],
                    'run': 'echo $$ > $here/pid; until [ -e $here/go ]; do sleep 0.02; done; cp a b'}}}}""".formatted(here.folder);
    }

    @BeforeEach
    void start() throws IOException {
        Files.createDirectories(here.path("root"));
        Path token = Files.setPosixFilePermissions(
                here.write("token", TOKEN + "\r\n"), PosixFilePermissions.fromString("rw-------"));
        service = Service.start(
                new ServiceSettings(here.path("root"), 0, Platform.uniform(1, 2), token, MAX_BYTES, 2), message -> {});
        client = new ServiceClient(service.address(), TOKEN);
    }

    @AfterEach
    void stop() throws IOException {
        service.close();
    }

    @Test
    void aFileThatPatternsLeaveOutIsNamedInANotice() throws Exception {
        here.write("root/sum/parts/old", "stale");

        client.send("PUT", "runs/sum", """
                {'workflow': {'tasks': {
                  'part': {'foreach': {'n': ['new']}, 'outputs': ['parts/$n'], 'run': 'echo fresh > $output'},
                  'all': {'inputs': ['parts/*'], 'outputs': ['all'], 'run': 'cat parts/* > all'}}}}""").json(202);

        assertThat(client.events("sum", null).toString()).contains("notice", "no task now makes: parts/old");
        assertThat(here.read("root/sum/all")).isEqualTo("fresh\n");
    }

    @Test
    void servesItsDocumentAndEveryRouteInItNeedsTheToken() throws Exception {
        assertThat(client.get("openapi.json").json(200)).isEqualTo(ServiceClient.DOCUMENT);
        for (Map.Entry<String, JsonNode> route :
                ServiceClient.DOCUMENT.get("paths").properties()) {
            String path = route.getKey().substring("/v1/".length()).replaceAll("\\{\\w+}", "any");
            for (String method : Stream.of("get", "put", "post")
                    .filter(route.getValue()::has)
                    .toList()) {
                for (String token : Arrays.asList(null, TOKEN + "x", TOKEN.substring(1))) {
                    assertThat(new ServiceClient(service.address(), token)
                                    .send(method.toUpperCase(Locale.ROOT), path, "")
                                    .cause(401))
                            .contains("Bearer");
                }
            }
        }
    }

    @Test
    void anOpenRunTakesEachAdditionOnceUntilItIsClosed() throws Exception {
        String hello = "{'workflow': " + HELLO + "}";
        assertThat(client.send("PUT", "runs/o", "{'open': true}")
                        .json(202)
                        .get("open")
                        .asBoolean())
                .isTrue();

        JsonNode added = client.send("PUT", "runs/o/additions/1", hello).json(202);
        assertThat(added.get("tasks")).hasToString("[\"hello\"]");
        assertThat(client.send("PUT", "runs/o/additions/1", hello).json(202)).isEqualTo(added);
        assertThat(client.send("PUT", "runs/o/additions/1", hello + " ").cause(409))
                .contains("another body");
        assertThat(client.send("PUT", "runs/o/additions/2", hello).cause(400)).contains("has a task hello already");
        assertThat(client.send(
                                "PUT",
                                "runs/o/additions/2",
                                "{'workflow': {'tasks': {'t': {'inputs': ['../../token'], 'run': 'true'}}}}")
                        .cause(400))
                .contains("below the service's root");
        client.send(
                        "PUT",
                        "runs/o/additions/2",
                        "{'workflow': {'tasks': {'bad': {'inputs': ['out'], 'run': 'exit 3'}}}}")
                .json(202);
        Workspace.await(
                "both outcomes",
                () -> client.get("runs/o/outcomes").json(200).get("outcomes").size() == 2);
        assertThat(here.read("root/o/out")).isEqualTo("hello\n");
        assertThat(client.get("runs/o").json(200).get("open").asBoolean()).isTrue();

        assertThat(client.send("POST", "runs/o/close", "").json(202).has("open"))
                .isFalse();
        client.send("PUT", "runs/o/additions/3", hello).json(409);
        assertThat(client.events("o", null))
                .filteredOn(event -> event.type().equals("outcome"))
                .extracting(event -> event.data().get("status").asText())
                .containsExactlyInAnyOrder("succeeded", "failed");
        assertThat(client.report("o").get("failedTasks")).hasToString("[\"bad\"]");
        assertThat(client.send("PUT", "runs/o/additions/3", hello).cause(409)).contains("has ended");
    }

    @Test
    void anOpenRunWhoseClientHasGoneIsCancelled() throws Exception {
        client.send("PUT", "runs/o", "{'open': true, 'idleTimeout': '1ms', 'workflow': " + HELLO + "}")
                .json(202);

        assertThat(client.report("o").get("status").asText()).isEqualTo("cancelled");
        assertThat(client.events("o", null))
                .anyMatch(event -> event.data().toString().contains("idleTimeout"));
        assertThat(here.read("root/o/out")).isEqualTo("hello\n");
    }

    @Test
    void theDocumentRejectsAReplyOfTheWrongShape() {
        assertThatThrownBy(
                        () -> ServiceClient.check(
                                "/components/schemas/Run",
                                "{\"name\": \"a\", \"folder\": \"a\", \"submission\": 1, \"status\": \"running\", \"progress\": {}}"))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("crossSiteBytes");
    }

    @Test
    void wrongRoutesGetErrorsInJson() throws Exception {
        assertThat(client.get("plan").cause(404)).contains("openapi.json");
        assertThat(client.get("plans").cause(405)).contains("takes POST");
        assertThat(client.get("runs/absent/events").cause(404)).contains("absent");
        assertThat(client.get("runs/a%2Fb/c").cause(400)).contains("Ambiguous");
        assertThat(client.send("PUT", "runs/.hidden", "{'workflow': " + HELLO + "}")
                        .cause(400))
                .contains("cannot name a run");
    }

    @Test
    void aBodyPastTheLimitIsRefusedWhetherOrNotItsLengthIsAnnounced() throws Exception {
        String full = Strings.padEnd("{'workflow': " + HELLO + "}", MAX_BYTES, ' ');
        client.send("POST", "plans", full).json(200);
        assertThat(client.send("POST", "plans", full + " ").cause(413)).contains("--max-request");
        assertThat(client.send(client.request("runs/a")
                                .PUT(BodyPublishers.ofInputStream(
                                        () -> new ByteArrayInputStream(new byte[MAX_BYTES + 1]))))
                        .cause(413))
                .contains("--max-request");
    }

    @Test
    void plansATraceFromWhereItsInputIsSaidToLie() throws Exception {
        String request = """
                {'workflow': {'schemaVersion': '1.5', 'workflow': {'specification': {
                   'tasks': [{'id': 't', 'inputFiles': ['big']}], 'files': [{'id': 'big', 'sizeInBytes': 1000000000}]}}},
                 'sites': {'sites': {'a': {'slots': 1}, 'b': {'slots': 1, 'launch': 'manual', 'data': '/absent'}}},
                 'seed': 7, 'slack': 0.1, 'inputs': {%s}}""";
        assertThat(client.send("POST", "plans", request.formatted(""))
                        .json(200)
                        .at("/placement/t")
                        .asText())
                .isEqualTo("a");
        JsonNode plan = client.send("POST", "plans", request.formatted("'big': {'bytes': 1000000000, 'sites': ['b']}"))
                .json(200);
        assertThat(plan.at("/placement/t").asText()).isEqualTo("b");
        assertThat(plan.get("crossSiteBytes").asLong()).isZero();
        assertThat(client.send("POST", "plans", request.formatted("'bog': {'bytes': 1}"))
                        .cause(400))
                .contains("no input file");
    }

    @Test
    void aPlanKnowsOnlyThePostedFiles() throws Exception {
        here.write("private/secret.txt", "text");
        String request =
                "{'workflow': {'tasks': {'t': {'site': 'b', 'inputs': ['%s'], 'run': 'true'}}}, 'sites': {'sites': {'a': {}, 'b': {}}},"
                        + " 'inputs': {'in/x': {'bytes': 5}, 'in/y': {'bytes': 70, 'sites': ['b']}, 'hdfs:///z': {'bytes': 900}}}";
        assertThat(client.send("POST", "plans", request.formatted("in/*"))
                        .json(200)
                        .get("crossSiteBytes")
                        .asLong())
                .isEqualTo(5);
        assertThat(client.send("POST", "plans", request.formatted("hdfs:///z"))
                        .json(200)
                        .get("crossSiteBytes")
                        .asLong())
                .isEqualTo(900);
        for (String path : List.of(here.path("private") + "/*", "../.." + here.path("private/secret.tx"), "pom.xml")) {
            assertThat(client.send("POST", "plans", request.formatted(path)).cause(400))
                    .doesNotContain("secret.txt");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'workflow': @,                                                | not valid JSON
            {'workflow': 'Makefile'}                                       | must be a JSON object
            {'workflow': @, 'seeed': 1}                                    | request.json:1: unknown key 'seeed'; did you mean 'seed'?
            {'workflow': @, 'strategy': 'rendom'}                          | did you mean 'random'
            {'workflow': @, 'slack': 5}                                    | a fraction
            {'workflow': {'schemaVersion': '1.5', 'workflow': {}}}         | this is a trace
            {'workflow': @, 'sites': {'a': {}}}                            | a whole sites file
            {'workflow': @, 'sites': {'sites': {'a': {'launch': 'true'}}}} | plain local sites
            {'workflow': @, 'sites': {'sites': {'a': {'scratch': 'x'}}}}   | plain local sites
            {'workflow': @, 'sites': {'sites': {'a': {'nodes': 65}}}}      | at most 64 nodes
            {'workflow': @, 'folder': '../other'}                          | without ..
            {'workflow': @, 'folder': '.'}                                 | the root itself
            {'workflow': @, 'folder': '.farflow-serve/runs'}               | the service's own
            """)
    void aBadSubmissionNamesItsCauseAndLeavesNoRun(String body, String cause) throws Exception {
        assertThat(client.send("PUT", "runs/a", body.replace("@", HELLO)).cause(400))
                .contains(cause);
        assertThat(client.get("runs").json(200).get("runs")).isEmpty();
    }

    @Test
    void nothingThatARunDeclaresMayLeadOutOfTheRoot() throws Exception {
        Path outside = here.write("outside/file", "text").getParent();
        for (String link : List.of("root/link", "root/a/link", "root/a/tree/link", "root/b/.farflow")) {
            Files.createDirectories(here.path(link).getParent());
            Files.createSymbolicLink(here.path(link), outside);
        }
        for (String folder : List.of("link", "link/new", "b", outside.toString())) {
            assertThat(client.send("PUT", "runs/a", "{'workflow': " + HELLO + ", 'folder': '" + folder + "'}")
                            .cause(400))
                    .contains("below the service's root");
        }
        String request = "{'workflow': {'tasks': {'t': {'%s': ['%s'], 'run': 'true'}}}}";
        for (String input : List.of("link/file", "tree/", "../../outside/file", outside + "/file")) {
            assertThat(client.send("PUT", "runs/a", request.formatted("inputs", input))
                            .cause(400))
                    .contains("below the service's root");
        }
        assertThat(client.send("PUT", "runs/a", request.formatted("outputs", "link/new"))
                        .cause(400))
                .contains("leads out");
        assertThat(client.send("PUT", "runs/a", request.formatted("inputs", "file://" + outside + "/file"))
                        .cause(400))
                .contains("URIs cannot be read");
        assertThat(outside.toFile().list()).containsExactly("file");
        client.send("PUT", "runs/a", "{'workflow': " + HELLO + "}").json(202);
    }

    @Test
    void runsOnPostedSitesAndItsEventsCanBeResumed() throws Exception {
        here.write("root/deep/work/in", "12345");
        client.send("PUT", "runs/a", """
                {'folder': 'deep/work', 'sites': {'sites': {'x': {'slots': 1}, 'y': {'slots': 1}}},
                 'workflow': {'tasks': {'copy': {'site': 'y', 'inputs': ['in'], 'outputs': ['out'], 'run': 'cp in out'}}}}""").json(202);
        List<ServiceClient.Heard> events = client.events("a", null);
        ServiceClient.Heard end = events.get(events.size() - 1);
        assertThat(events)
                .filteredOn(event -> event.type().equals("task"))
                .extracting(event -> event.data().get("node").asText())
                .containsExactly("y-1");
        assertThat(end.data().get("status").asText()).isEqualTo("succeeded");
        assertThat(end.data().at("/progress/done").asInt()).isEqualTo(1);
        assertThat(client.events("a", events.get(0).id())).isEqualTo(events.subList(1, events.size()));
        assertThat(client.send(client.request("runs/a/events").header("Last-Event-ID", end.id()))
                        .status())
                .isEqualTo(204);
        assertThat(client.report("a").get("crossSiteBytes").asLong()).isEqualTo(10);
        assertThat(here.read("root/deep/work/out")).isEqualTo("12345");
    }

    @Test
    void aFailedRunReportsItsTask() throws Exception {
        client.send("PUT", "runs/a", "{'workflow': {'tasks': {'bad': {'run': 'exit 3'}}}}")
                .json(202);
        assertThat(client.report("a").at("/error/task").asText()).isEqualTo("bad");
        assertThat(client.send("POST", "runs/a/cancel", "")
                        .json(202)
                        .get("status")
                        .asText())
                .isEqualTo("failed");
    }

    @Test
    void aRunUnderWayKeepsItsNameAndFolderUntilItIsCancelledAndThenResumes() throws Exception {
        client.send("PUT", "runs/a", gated(here)).json(202);
        here.awaitLine("pid");
        assertThat(client.send("PUT", "runs/a", gated(here)).cause(409)).contains("under way");
        assertThat(client.send("PUT", "runs/b", "{'folder': 'a/', 'workflow': " + HELLO + "}")
                        .cause(409))
                .contains("in that folder");
        assertThat(client.send("PUT", "runs/b", "{'folder': 'a/in', 'workflow': " + HELLO + "}")
                        .cause(409))
                .contains("in that folder");
        assertThat(client.get("runs/a/report").cause(409)).contains("no report yet");
        client.send("PUT", "runs/b", gated(here)).json(202);
        assertThat(client.send("PUT", "runs/c", gated(here)).cause(429)).contains("--max-runs");

        client.send("POST", "runs/a/cancel", "").json(202);
        assertThat(client.report("a").get("status").asText()).isEqualTo("cancelled");
        assertThat(client.get("runs").json(200).findValuesAsText("status")).containsExactly("cancelled", "running");

        here.write("go", "");
        assertThat(client.send("PUT", "runs/a", gated(here))
                        .json(202)
                        .get("submission")
                        .asInt())
                .isEqualTo(2);
        assertThat(client.report("a").at("/tasks/reused").asInt()).isEqualTo(1);
        assertThat(here.read("root/a/b")).isEqualTo("one\n");
    }

    @Test
    void refusesToStartOnATakenRootOrPortOrWithATokenThatOthersCanRead() throws Exception {
        Files.createDirectories(here.path("other"));
        String port = service.address().replaceFirst(".*:", "");
        assertThat(here.farflow("serve", "--root", "root", "--port", "0").err()).contains("another service");
        assertThat(here.farflow("serve", "--root", "other", "--port", port).err())
                .contains("cannot listen");
        Files.setPosixFilePermissions(here.path("token"), PosixFilePermissions.fromString("rw-r--r--"));
        assertThat(here.farflow("serve", "--root", "other", "--port", "0", "--token-file", "token")
                        .err())
                .contains("chmod 600");
    }

    @Test
    @SuppressWarnings("try")
    void aFolderThatAnotherCommandHoldsIsAConflict() throws Exception {
        try (FolderLock lock = FolderLock.takeForRun(StateFolder.in(here.path("root/a")), "theirs")) {
            assertThat(client.send("PUT", "runs/a", "{'workflow': " + HELLO + "}")
                            .cause(409))
                    .contains("a run of theirs");
        }
        assertThat(client.send("PUT", "runs/a", "{'folder': 'b/.farflow', 'workflow': " + HELLO + "}")
                        .cause(400))
                .contains(".farflow");
    }

    @Test
    void aShortRequestCannotExpandToMillionsOfTasks() throws Exception {
        String values = IntStream.range(0, 100).boxed().toList().toString();
        String body = "{'workflow': {'tasks': {'t': {'run': 'true', 'foreach': {'a': %1$s, 'b': %1$s, 'c': %1$s}}}}}"
                .formatted(values);
        assertThat(client.send("POST", "plans", body).cause(400)).contains("200,000 tasks");
    }
}
