package dev.farflow.internal.cli;

import static dev.farflow.internal.cli.Browser.DESKTOP;
import static dev.farflow.internal.cli.Browser.PHONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.Waits;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.report.RunSection;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.watch.FolderSource;
import dev.farflow.internal.watch.RunSource;
import dev.farflow.internal.watch.WatchServer;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class WatchBrowserTest extends BrowserTest {

    @Test
    void itFollowsARealRunFromBeforeItsStartToItsReportAndOnToTheNext() throws Exception {
        here.sites(TWO_SITES);
        here.write("in/" + MARKUP, "");
        here.workflow("""
                make: {site: a, outputs: [big], run: head -c 5000 /dev/zero > big}
                broken: {site: a, run: '[ -e "$here/mended" ] || { printf "1%%\\r\\033[31m<b>no luck</b>\\033[0m\\n"; exit 3; }'}
                hold: {site: b, inputs: [big], outputs: [x], run: 'until [ -e "$here/go" ]; do sleep 0.05; done; touch x'}
                last: {foreach: in/$name, inputs: [x], run: 'true'}
                """);
        try (WatchServer server = new WatchServer(0, new FolderSource(StateFolder.in(here.folder)), message -> {})) {
            inEachBrowser(browser -> {
                browser.open(server.address(), PHONE);
                browser.awaitText("h1", "No run has begun here yet");
            });

            CompletableFuture<Workspace.Result> run = CompletableFuture.supplyAsync(() -> here.run("--keep-going"));
            try {
                inEachBrowser(WatchBrowserTest::seeTheRunUnderWay);
            } finally {
                here.write("go", "");
                run.join();
            }
            inEachBrowser(browser -> {
                browser.awaitText("h1", "Failed after");
                assertThat(browser.hasFocus(".failures summary")).isTrue();
                assertThat(browser.text(".failures pre")).as("it stays closed").isEmpty();
                browser.click(browser.button(".costs .maker", "make"));
                assertThat(browser.text(".caption")).startsWith("make ");
                browser.screenshots("watch-ended");
            });

            here.write("mended", "");
            here.run().succeeded();
            inEachBrowser(browser -> {
                browser.awaitText(".byline", "succeeded");
                assertThat(browser.text(".byline")).contains("run 2");
            });
        }
    }

    private static void seeTheRunUnderWay(Browser browser) throws Exception {
        browser.awaitText(".running-tasks", "hold");
        browser.awaitText(".failures", "exit code 3");
        browser.awaitText("h1", "1 of 4 tasks done, about ");
        assertThat(browser.text(".failures pre")).isEqualTo("<b>no luck</b>");
        assertThat(browser.text(".waiting-tasks")).contains("last[" + MARKUP + "]", "for hold");
        assertThat(browser.text(".links tbody")).containsSubsequence("a →", "b", "5.00 kB");
        assertThat(browser.text(".nodes summary")).contains("b 1 node, 1 task running");
        assertThat(browser.all("img, b")).isEmpty();
        browser.assertNothingOverflows();
        browser.tabTo(".failures summary");
        browser.press(Keys.ENTER);
    }

    /** A run at batch sites, whose state a test sets. */
    private static final class ScriptedSource implements RunSource {
        private int done = 250;
        private List<Failure> failures = List.of(failure("align[1]"));
        volatile boolean broken;

        static Failure failure(String task) {
            return new Failure(Failure.Kind.COMMAND, "task " + task + " failed: exit code 1", task, 1, "out of range");
        }

        /** In one step, so that no reading has half of it. */
        synchronized void advance() {
            done = 500;
            failures = List.of(failure("align[1]"), failure("align[2]"));
        }

        @Override
        public synchronized Optional<LiveStatus> live() throws IOException {
            if (broken) {
                throw new IOException("the site does not answer");
            }
            List<Overview.Node> nodes = List.of(
                    new Overview.Node("home", "home-1", "active", 2, 1, 600, Double.POSITIVE_INFINITY, ""),
                    new Overview.Node(
                            "university-of-tsukuba", "university-of-tsukuba-1", "active", 32, 20, 400, 3200, ""),
                    new Overview.Node(
                            "university-of-tsukuba", "university-of-tsukuba-2", "draining", 32, 4, 500, 90, ""),
                    new Overview.Node(
                            "university-of-tokyo", "university-of-tokyo-1", "queued", 64, 0, 545, 7200, "Priority"));
            List<Waits.Wait> tasks = IntStream.range(done, done + 24)
                    .mapToObj(i -> i % 2 == 0
                            ? new Waits.Wait("align[" + i + "]", "running", "on university-of-tsukuba-1")
                            : new Waits.Wait(
                                    "align[" + i + "]", "waiting", "for a node at site university-of-tokyo: Priority"))
                    .toList();
            Traffic traffic = new Traffic(
                    List.of(
                            new Traffic.Flow("home", "university-of-tsukuba", 12_300_000_000L, 9_100_000_000L),
                            new Traffic.Flow("university-of-tsukuba", "home", 450_000_000, 450_000_000)),
                    0,
                    0,
                    List.of());
            Progress progress = new Progress(1000, done, 25, failures.size(), 0, done / 1000.0);
            Overview overview = new Overview(
                    progress, done - 50, Map.of("running", 25, "waiting", 974 - done), tasks, failures, nodes, traffic);
            return Optional.of(new LiveStatus(7, "genomes", Instant.EPOCH, 600, "", overview));
        }

        @Override
        public String revision() {
            return "";
        }

        @Override
        public Optional<RunSection> latest() {
            return Optional.empty();
        }
    }

    @Test
    void anUpdateKeepsTheReadersPlaceFocusAndSections() throws Exception {
        ScriptedSource source = new ScriptedSource();
        try (WatchServer server = new WatchServer(0, source, message -> {})) {
            inEachBrowser(browser -> {
                browser.open(server.address(), DESKTOP);
                browser.awaitText("h1", "250 of 1,000 tasks done, about 30 min left");
                browser.screenshots("watch-running");
                assertThat(browser.text(".nodes"))
                        .contains("queued for 9 min 5 s: Priority", "draining, 1 min 30 s left");
                assertThat(browser.text(".links")).contains("12.3 GB", "9.10 GB", "450 MB");
                browser.assertNothingOverflows();
                browser.resize(PHONE);
                browser.assertNothingOverflows();

                browser.click(browser.one(".nodes summary"));
                browser.press(Keys.TAB, Keys.SPACE);
                browser.script(
                        "document.activeElement.scrollIntoView(); getSelection().selectAllChildren(document.querySelector('pre'))");
                browser.awaitDrawing();
                browser.script("window.topBefore = document.activeElement.getBoundingClientRect().top");
            });

            source.advance();

            inEachBrowser(browser -> {
                browser.awaitText("h1", "500 of 1,000 tasks done, about 10 min left");
                browser.awaitDrawing();
                assertThat(browser.text(".failures summary").lines()).hasSize(2);
                assertThat(browser.text(".running-tasks"))
                        .contains("align[500]")
                        .doesNotContain("align[250]");
                assertThat(browser.text(".nodes tbody")).contains("tokyo-1").doesNotContain("home-1", "tsukuba-1");
                assertThat(browser.text(":focus")).startsWith("university-of-tsukuba");
                assertThat(browser.script("return getSelection().toString()")).isEqualTo("out of range");
                assertThat(((Number) browser.script(
                                        "return document.activeElement.getBoundingClientRect().top - topBefore"))
                                .doubleValue())
                        .as("how far the focused line moved, though a failure was added above it")
                        .isBetween(-2.0, 2.0);
            });
        }
    }

    @Test
    void itSaysWhenItCannotReadTheRunAndWhenItHasLostContact() throws Exception {
        ScriptedSource source = new ScriptedSource();
        int port;
        try (WatchServer server = new WatchServer(0, source, message -> {})) {
            port = URI.create(server.address()).getPort();
            inEachBrowser(browser -> {
                browser.open(server.address(), PHONE);
                browser.awaitText("h1", "250 of 1,000");
            });
            source.broken = true;
            inEachBrowser(browser -> browser.awaitText("#notice", "the site does not answer"));
            source.broken = false;
            inEachBrowser(browser -> Workspace.await(
                    "the notice goes", () -> browser.text("#notice").isEmpty()));
        }
        inEachBrowser(browser -> {
            browser.awaitText("#notice", "Lost contact with farflow watch at ");
            assertThat(browser.text("h1")).startsWith("250 of 1,000");
            browser.screenshots("watch-lost");
        });

        try (WatchServer again = new WatchServer(port, source, message -> {})) {
            inEachBrowser(browser -> {
                browser.awaitText("#notice", "Open the new address");
                browser.open(again.address(), PHONE);
                browser.awaitText("h1", "250 of 1,000");
            });
        }
    }
}
