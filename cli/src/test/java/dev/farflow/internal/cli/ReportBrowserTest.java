package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;

/** Opens reports in Chromium. */
@Tag("servers")
class ReportBrowserTest extends WorkspaceTest {
    private static final String MARKUP = "<img src=x onerror=document.title=1><!--&amp;";
    private static final String LOG = "</script><script>document.title=1</script><b>bold</b>";

    private static ChromeDriver browser;

    @BeforeAll
    static void startBrowser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--window-size=1200,2000",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    private static File onPath(String program) {
        return Splitter.on(':')
                .splitToStream(System.getenv("PATH"))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        program + " is not on the PATH; scripts/setup --servers installs it"));
    }

    @AfterAll
    static void endBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    /** Script errors and breaches of the page's policy both end up there. */
    @AfterEach
    void theConsoleIsEmpty() {
        assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
    }

    private void open(String page) {
        browser.get(here.path(page).toUri().toString());
    }

    private static WebElement one(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    private static List<WebElement> all(String selector) {
        return browser.findElements(By.cssSelector(selector));
    }

    @Test
    void namesAndLogsStayText() throws IOException {
        here.sites(TWO_SITES + "\nnetwork: {emulate: true}");
        here.write("in/" + MARKUP, "12345");
        here.write("log", LOG);
        here.workflow("""
                copy: {site: b, foreach: in/$name, inputs: [in/$name], outputs: [out/$name], run: cp "$input" "$output"}
                fail: {site: b, inputs: [log, out/*], run: cat log; exit 1}
                """);
        assertThat(here.run().exit()).isEqualTo(1);
        here.farflow("report").succeeded();

        open("report.html");

        assertThat(one("h1").getText()).startsWith("Failed after");
        assertThat(one("header").getText()).contains("emulated links");
        assertThat(one(".failures pre").getText()).isEqualTo(LOG);
        assertThat(one(".costs").getText()).contains("in/" + MARKUP);
        assertThat(one(".path button").getText()).contains(MARKUP);
        assertThat(all("img, b")).isEmpty();
        assertThat(all("script")).hasSize(2);
        assertThat(browser.getTitle()).endsWith("Farflow report");
    }

    @Test
    void aTaskCanBeFoundZoomedToAndHoveredOver() throws Exception {
        here.sites("sites: {a: {slots: 1}}");
        here.write("in/" + MARKUP, "");
        here.workflow("""
                first: {foreach: in/$name, outputs: [out/$name], run: sleep 0.1; touch "$output"}
                second: {inputs: [out/*], run: sleep 0.5}
                """);
        here.run().succeeded();
        here.farflow("report").succeeded();
        open("report.html");

        one(".timeline input").sendKeys("second", Keys.ENTER);
        one("button[title='Zoom in']").click();
        assertThat(one(".timeline output").getText()).startsWith("1 found");
        assertThat(tooltipOfFirstLane()).contains("second", "On the critical path");

        one(".path button").click();
        assertThat(tooltipOfFirstLane()).contains("first[" + MARKUP + "]");
        assertThat(all("img")).isEmpty();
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
        here.farflow("report").succeeded();
        open("report.html");

        one(".timeline input").sendKeys("make");

        assertThat(one(".tiles").getText()).contains("Tasks that ran\n3", "1 task ran again at further sites");
        assertThat(one(".timeline").getText()).contains("2 found", "repeat at a further site");
    }

    /** Hovers halfway along the timeline, once it has been drawn anew. */
    private static String tooltipOfFirstLane() {
        browser.executeAsyncScript("requestAnimationFrame(arguments[0])");
        WebElement canvas = one("canvas");
        new Actions(browser)
                .moveToElement(canvas, 0, 40 - canvas.getSize().height / 2)
                .perform();
        return one(".tooltip").getText();
    }

    @Test
    void aBenchmarkLeavesItsMosaicAndASkyForEachStrategy() {
        here.farflow("bench", "montage", "--synthetic", "2", "--strategy", "random,strip-metis", "--out", "out")
                .succeeded();

        open("out/report.html");

        assertThat(one("header").getText()).contains("2 synthetic images", "random", "strip-metis");
        assertThat(Integer.parseInt(one("img.sky").getDomProperty("naturalWidth")))
                .isPositive();
        assertThat(one(".strategies").getText()).contains("identical in all 2 runs");
        assertThat(all("svg.sky title"))
                .hasSize(4)
                .allMatch(title -> title.getDomProperty("textContent").contains("projected at"));
        for (WebElement tab : all(".tabs button")) {
            tab.click();
            assertThat(one(".tabs [aria-pressed=true]")).isEqualTo(tab);
            assertThat(all(".matrix td strong")).hasSize(12);
        }
    }
}
