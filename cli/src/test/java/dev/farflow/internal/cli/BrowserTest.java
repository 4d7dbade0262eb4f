package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Gives a class's tests one Chromium and one Firefox. A test makes its run once, and looks at it in both. */
@Tag("servers")
abstract class BrowserTest extends WorkspaceTest {
    static final String MARKUP = "<img src=x onerror=document.title=1><!--&amp;";

    private static final List<Browser> BROWSERS = new ArrayList<>();

    interface Steps {
        void takeIn(Browser browser) throws Exception;
    }

    @BeforeAll
    static void startBrowsers() {
        BROWSERS.add(Browser.chromium());
        if (Workspace.hasProgram("geckodriver") || Workspace.hasProgram("micromamba")) {
            BROWSERS.add(Browser.firefox());
        }
    }

    /** A live page would go on asking a port that another test may take. */
    @AfterEach
    void leavePages() {
        BROWSERS.forEach(browser -> browser.driver().get("about:blank"));
    }

    @AfterAll
    static void endBrowsers() {
        BROWSERS.forEach(Browser::close);
        BROWSERS.clear();
    }

    /** Shows as skipped where the other tests could use only Chromium. */
    @Test
    void bothBrowsersTakePart() {
        assumeTrue(BROWSERS.size() > 1, "without micromamba, scripts/setup cannot install Firefox's driver");

        assertThat(BROWSERS)
                .extracting(browser -> browser.driver().getCapabilities().getBrowserName())
                .containsExactly("chrome", "firefox");
    }

    /** Also fails if a script of the page does. */
    static void inEachBrowser(Steps steps) {
        for (Browser browser : BROWSERS) {
            try {
                steps.takeIn(browser);
                browser.assertNoFaults();
            } catch (Exception | AssertionError e) {
                throw new AssertionError("in " + browser.name() + ": " + e.getMessage(), e);
            }
        }
    }
}
