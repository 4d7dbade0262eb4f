package dev.farflow.internal.cli;

import static dev.farflow.internal.cli.Browser.DESKTOP;
import static dev.farflow.internal.cli.Browser.PHONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

class ReportBrowserTest extends BrowserTest {
    private static final String LOG = "</script><script>document.title=1</script><b>bold</b>";

    private String report() {
        here.farflow("report").succeeded();
        return here.path("report.html").toUri().toString();
    }

    @Test
    void namesAndLogsStayText() throws IOException {
        here.sites(TWO_SITES + "\nnetwork: {emulate: true}");
        here.write("in/" + MARKUP, "12345");
        here.write("log", LOG);
        here.workflow("""
                copy: {site: b, foreach: in/$name, inputs: [in/$name], outputs: [out/$name], run: cp "$input" "$output"}
                fail: {site: b, inputs: [log, out/*], run: cat log; exit 1}
                never: {foreach: in/$name, after: [fail], run: 'true'}
                """);
        assertThat(here.run().exit()).isEqualTo(1);
        String report = report();

        inEachBrowser(browser -> {
            browser.open(report, DESKTOP);
            browser.click(browser.one(".path button"));
            browser.hover(browser.one(".chosen"));

            assertThat(browser.text("h1")).startsWith("Failed after");
            assertThat(browser.text("header")).contains("emulated links");
            assertThat(browser.text(".failures pre")).isEqualTo(LOG);
            assertThat(browser.text(".costs")).contains("in/" + MARKUP, "an input");
            assertThat(browser.text(".skipped li")).isEqualTo("never[" + MARKUP + "]");
            assertThat(browser.text(".caption")).startsWith("copy[" + MARKUP + "]");
            assertThat(browser.text(".tooltip")).contains("copy[" + MARKUP + "]", "On the critical path");
            assertThat(browser.all("img, b")).isEmpty();
            assertThat(browser.all("script")).hasSize(2);
            assertThat(browser.driver().getTitle()).endsWith("Farflow report");
        });
    }

    @Test
    void aFailedRunNamesWhatItSkippedAndShowsItsLogAsATerminalWould() throws IOException {
        here.sites("sites: {a: {slots: 2}}");
        for (int i = 10; i < 45; i++) {
            here.write("in/" + i, "");
        }
        here.write(
                "log",
                "10%\r55%\r100%\r\n\033[1;31mred\033[0m \033[38:5:9mtoo\033(B\033[m\n\033[?25l\033[2K\033[1Gab\bc\007\n"
                        + "\033]8;;file:///x\033\\link\033]8;;\033\\ \033]0;title\007end\n");
        here.workflow("""
                broken: {inputs: [log], outputs: [x], run: 'until [ -e "$here/began" ]; do sleep 0.02; done; cat log; exit 1'}
                child: {foreach: in/$n, inputs: [x], run: 'true'}
                slow: {outputs: [z], run: 'touch "$here/began"; sleep 600'}
                later: {inputs: [z], run: 'true'}
                """);
        assertThat(here.run().exit()).isEqualTo(1);
        String report = report();

        inEachBrowser(browser -> {
            browser.open(report, PHONE);
            browser.screenshots("report-failed");

            assertThat(browser.one(".failures pre").getDomProperty("textContent"))
                    .isEqualTo("100%\nred too\nac\nlink end");
            assertThat(browser.text(".tile p").lines())
                    .containsSequence("of 38", "1 failed", "35 blocked by a failure", "2 unfinished");
            assertThat(browser.text(".blocked h3")).isEqualTo("35 blocked by the failure of broken");
            assertThat(browser.text(".stopped li")).isEqualTo("slow");
            assertThat(browser.text(".unstarted li")).isEqualTo("later");
            assertThat(browser.text(".path .legend")).contains("Start-up", "Failed attempts");
            browser.assertNothingOverflows();

            browser.tabTo("summary");
            browser.press(Keys.ENTER);
            assertThat(browser.text(".failures pre")).isEmpty();
            browser.tabTo(".blocked button");
            browser.press(Keys.ENTER);
            assertThat(browser.text(".blocked li").lines())
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(10, 45)
                            .mapToObj(n -> "child[" + n + "]")
                            .toList());
            browser.tabTo(".timeline input");
            browser.press("later");
            assertThat(browser.text(".timeline output")).isEqualTo("0 found; it was skipped");
        });
    }

    /** Four sites with long, similar names and 63 nodes. The last task runs at the timeline's foot. */
    private String reportOfManyNodes() throws IOException {
        here.sites("""
                sites:
                  university-of-tsukuba: {nodes: 16, slots: 1}
                  university-of-tokyo: {nodes: 23, slots: 1}
                  university-of-toyama: {nodes: 23, slots: 1}
                  national-institute-of-informatics: {nodes: 1, slots: 1}
                """);
        here.workflow("""
                make: {site: university-of-tokyo, outputs: [big], run: sleep 0.2; head -c 1230000 /dev/zero > big}
                use: {site: university-of-toyama, inputs: [big], run: sleep 0.2}
                last: {site: national-institute-of-informatics, after: [use], outputs: [sum], run: sleep 0.2; echo 1 > sum}
                """);
        here.run().succeeded();
        return report();
    }

    @Test
    void longNamesFitAndALinkBringsItsTaskIntoViewAmongManyNodes() throws IOException {
        String report = reportOfManyNodes();

        inEachBrowser(browser -> {
            for (int width : List.of(PHONE, DESKTOP)) {
                browser.open(report, width);
                browser.assertNothingOverflows();
                assertThat(browser.text(".tiles").contains("63 slots shared"))
                        .isEqualTo(Runtime.getRuntime().availableProcessors() < 63);
                assertThat(browser.text(".links")).contains("1.23 MB", "national-institute-of-informatics");
                assertThat(nodeLabels(browser)).hasSize(63).anyMatch(label -> label.endsWith("tsukuba-16"));
                assertThat(browser.text(".path")).contains("last waited for use because of after");

                browser.one(".timeline input").sendKeys("make");
                browser.click(browser.button(".path", "last"));
                assertChosenInView(browser, "last");
                assertThat(browser.one(".timeline input").getDomProperty("value"))
                        .isEmpty();

                browser.button(".costs .maker", "make").sendKeys(Keys.ENTER);
                browser.awaitDrawing();
                assertChosenInView(browser, "make");
                browser.click(browser.button(".costs", "big"));
                assertChosenInView(browser, "big");
                assertThat(browser.text(".caption")).contains("Made by make");
            }
            browser.open(report, DESKTOP);
            browser.screenshots("report-long-names");
        });
    }

    /** Notes the different texts that are drawn at the timeline's left edge from now on. */
    private static void watchLabels(Browser browser) {
        browser.script("""
                window.labels = new Set();
                const pen = document.querySelector('canvas').getContext('2d');
                const draw = pen.fillText.bind(pen);
                pen.fillText = (text, x, ...rest) => { if (x < 20) labels.add(text); draw(text, x, ...rest); };""");
    }

    private static List<String> labelsDrawn(Browser browser) {
        return ((String) browser.script("return [...labels].join('\\n')"))
                .lines()
                .toList();
    }

    private static List<String> nodeLabels(Browser browser) {
        watchLabels(browser);
        for (int top : List.of(1, 600, 1200, 0)) {
            browser.script("document.querySelector('.viewport').scrollTop = arguments[0]", top);
            browser.awaitDrawing();
        }
        return labelsDrawn(browser);
    }

    private static void assertChosenInView(Browser browser, String name) {
        assertThat(browser.text(".caption")).startsWith(name + " ");
        assertThat(browser.script("""
                        const {x, y, width, height} = document.querySelector('.chosen').getBoundingClientRect();
                        return width > 0 && document.elementFromPoint(x + width / 2, y + height / 2)?.tagName"""))
                .as("what is on the screen where " + name + " is ringed")
                .isEqualTo("CANVAS");
    }

    @Test
    void hostNamesThatEndAlikeKeepWhatTellsThemApart() throws IOException {
        here.sites("sites: {a: {nodes: 3, slots: 1}}");
        here.workflow("t: {run: 'true'}");
        here.run().succeeded();
        String report = report();
        here.write(
                "report.html",
                here.read("report.html").replaceAll("\"a-(\\d)\"", "\"compute-node-0$1.cluster.university.example\""));

        inEachBrowser(browser -> {
            browser.open(report, DESKTOP);
            watchLabels(browser);
            browser.resize(PHONE);

            assertThat(labelsDrawn(browser))
                    .satisfiesExactly(
                            label -> assertThat(label).contains("01"),
                            label -> assertThat(label).contains("02"),
                            label -> assertThat(label).contains("03"));
        });
    }

    @Test
    void tooManySitesForAMatrixAreListedByLink() throws IOException {
        here.sites(IntStream.range(0, 7)
                .mapToObj(i -> "  observatory-number-" + i + ": {slots: 1}\n")
                .collect(Collectors.joining("", "sites:\n", "")));
        here.workflow("make: {site: observatory-number-6, outputs: [x], run: head -c 5000 /dev/zero > x}");
        here.run().succeeded();
        String report = report();

        inEachBrowser(browser -> {
            browser.open(report, DESKTOP);
            assertThat(browser.text(".matrix td strong").lines()).hasSize(42).containsOnlyOnce("5.00 kB");
            browser.assertNothingOverflows();

            browser.resize(PHONE);
            assertThat(browser.text(".matrix")).isEmpty();
            assertThat(browser.text(".links tbody tr:has(.site)"))
                    .containsSubsequence("observatory-number-6", "observatory-number-0", "5.00 kB");
            browser.assertNothingOverflows();
            browser.screenshots("report-many-sites");
        });
    }

    @Test
    void theTimelineAnswersToKeysTheMouseAndAFinger() throws Exception {
        here.sites("sites: {a: {slots: 1}}");
        here.workflow("""
                first: {outputs: [x], run: touch x}
                second: {inputs: [x], run: 'true'}
                """);
        here.run().succeeded();
        String report = report();
        // What a zoom shows depends on where the tasks lie in the run, so their starts and lengths are set.
        here.write(
                "report.html",
                here.read("report.html")
                        .replaceFirst("\"millis\":\\d+", "\"millis\":1000")
                        .replaceFirst("(\\[\"first\",\\d+,\\d+),\\d+,\\d+", "$1,50,300")
                        .replaceFirst("(\\[\"second\",\\d+,\\d+),\\d+,\\d+", "$1,380,600"));

        inEachBrowser(browser -> {
            browser.open(report, PHONE);
            browser.tabTo(".timeline input");
            browser.press(" Second ", Keys.ENTER);
            assertThat(browser.text(".timeline output")).startsWith("1 found");
            assertChosenInView(browser, "second");
            assertThat(browser.text(".caption")).contains("600 ms, from 0.380 s");
            WebElement chosen = browser.one(".chosen");
            browser.tabTo("canvas");
            browser.press("0");
            int whole = chosen.getSize().width;
            browser.press("+", Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);
            assertThat(chosen.getSize().width).isGreaterThan(whole);
            browser.click(browser.one("button[title='Show all']"));
            assertThat(chosen.getSize().width).isEqualTo(whole);

            browser.hover(chosen);
            assertThat(browser.text(".tooltip")).contains("second", "On the critical path");
            browser.press(Keys.ESCAPE);
            assertThat(browser.text(".tooltip")).isEmpty();
            new Actions(browser.driver())
                    .clickAndHold()
                    .moveByOffset(20, 0)
                    .release()
                    .perform();
            browser.awaitDrawing();
            assertThat(chosen.getSize().width).isGreaterThan(whole);
            browser.hover(browser.one(".timeline h2"));

            browser.tap(chosen);
            assertThat(browser.text(".tooltip")).contains("second");
            browser.tap(browser.one(".timeline .lead"));
            assertThat(browser.text(".tooltip")).isEmpty();
            browser.tap(chosen);
            assertThat(browser.text(".tooltip")).contains("second");
            browser.script("scrollBy(0, scrollY ? -30 : 30)");
            browser.awaitDrawing();
            assertThat(browser.text(".tooltip")).isEmpty();
        });
    }

    @Test
    void aRunOfAnEarlierReleaseIsDrawnAndSaysWhatItsJournalLacks() throws IOException {
        Trees.copy(Workspace.CHECKOUT.resolve("cli/src/test/fixtures/format-1/state"), here.path("old"));
        here.farflow("report", "--state", "old").succeeded();

        inEachBrowser(browser -> {
            browser.open(here.path("report.html").toUri().toString(), PHONE);

            assertThat(browser.text(".caveat")).contains("no transfers for this run");
            assertThat(browser.text(".path .lead")).contains("or for an after");
            browser.assertNothingOverflows();
        });
    }

    @Test
    void aTaskThatRanAtTwoSitesCountsOnceAndIsShownTwice() throws IOException {
        here.sites(TWO_SITES);
        here.workflow("""
                make: {outputs: [big], run: head -c 3000000 /dev/zero > big, estimate: {time: 10ms, size: 3MB}, repeatable: true}
                left: {site: a, inputs: [big], run: cksum big}
                right: {site: b, inputs: [big], run: cksum big}
                """);
        here.run().succeeded();
        String report = report();

        inEachBrowser(browser -> {
            browser.open(report, DESKTOP);
            browser.one(".timeline input").sendKeys("make");

            assertThat(browser.text(".tiles")).contains("Tasks that ran\n3", "1 task ran again at further sites");
            assertThat(browser.text(".timeline")).contains("2 found", "repeat at a further site");
        });
    }

    @Test
    void aBenchmarkHasItsMosaicAndKeepsTheChosenStrategyAcrossAReload() {
        here.farflow("bench", "montage", "--synthetic", "2", "--strategy", "random,strip-metis", "--out", "out")
                .succeeded();

        inEachBrowser(browser -> {
            browser.open(here.path("out/report.html").toUri().toString(), DESKTOP);
            browser.screenshots("report-montage");

            assertThat(browser.text("header")).contains("2 synthetic images", "random", "strip-metis");
            assertThat(Integer.parseInt(browser.one("img.sky").getDomProperty("naturalWidth")))
                    .isPositive();
            assertThat(browser.text(".strategies")).contains("identical in all 2 runs");
            assertThat(browser.all("svg.sky title"))
                    .hasSize(4)
                    .allMatch(title -> title.getDomProperty("textContent").contains("projected at"));
            for (String strategy : List.of("random", "strip-metis")) {
                browser.click(browser.button(".tabs", strategy));
                browser.assertNoFaults();
                browser.driver().navigate().refresh();
                assertThat(browser.text(".tabs [aria-pressed=true]")).isEqualTo(strategy);
                assertThat(browser.all(".matrix td strong")).hasSize(12);
            }
            browser.resize(PHONE);
            browser.assertNothingOverflows();
        });
    }
}
