package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.Point;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.bidi.browsingcontext.BrowsingContext;
import org.openqa.selenium.bidi.module.Script;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.firefox.FirefoxDriver;
import org.openqa.selenium.firefox.FirefoxOptions;
import org.openqa.selenium.firefox.GeckoDriverService;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.interactions.PointerInput;
import org.openqa.selenium.interactions.Sequence;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A headless browser that can resolve no name and has no proxy, so it reaches only files and 127.0.0.1. */
record Browser(String name, RemoteWebDriver driver) implements AutoCloseable {
    static final int PHONE = 390;
    static final int DESKTOP = 1280;

    private static final int HEIGHT = 700;
    private static final String COLLECT_FAULTS = """
            () => {
              window.faults = [];
              addEventListener('error', event => faults.push(event.message));
              addEventListener('unhandledrejection', event => faults.push(String(event.reason)));
              addEventListener('securitypolicyviolation', event => faults.push(event.violatedDirective + ' ' + event.blockedURI));
            }""";

    Browser {
        new Script(driver).addPreloadScript(COLLECT_FAULTS);
    }

    static Browser chromium() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setCapability("webSocketUrl", true);
        ChromeDriverService service = new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver"))
                .build();
        return new Browser("chromium", new ChromeDriver(service, options));
    }

    static Browser firefox() {
        FirefoxOptions options = new FirefoxOptions()
                .setBinary(onPath("firefox-esr").toPath())
                .addArguments("--headless")
                .addPreference("network.dns.disabled", true)
                .addPreference("network.trr.mode", 5)
                .addPreference("network.proxy.type", 0)
                .addPreference("network.captive-portal-service.enabled", false)
                .addPreference("network.connectivity-service.enabled", false)
                .addPreference("general.smoothScroll", false);
        options.setCapability("webSocketUrl", true);
        GeckoDriverService service = new GeckoDriverService.Builder()
                .usingDriverExecutable(onPath("geckodriver"))
                .withEnvironment(Map.of("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1"))
                .build();
        return new Browser("firefox", new FirefoxDriver(service, options));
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

    void open(String address, int width) {
        resize(width);
        driver.get(address);
        awaitDrawing();
    }

    /** Sets the page's own width, since a window cannot be as narrow as a phone. */
    void resize(int width) {
        new BrowsingContext(driver, driver.getWindowHandle()).setViewport(width, HEIGHT);
        driver.executeAsyncScript("""
                const [width, done] = arguments;
                const look = () => innerWidth === width ? done() : requestAnimationFrame(look);
                look();""", width);
        awaitDrawing();
    }

    /** A change of size is seen in one frame, acted on in the next, and may lead to one more. */
    void awaitDrawing() {
        driver.executeAsyncScript("""
                const after = frames => frames ? requestAnimationFrame(() => after(frames - 1)) : arguments[0]();
                after(3);""");
    }

    WebElement one(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    /** The visible text of all that matches, read in one step so that an update cannot come between. */
    String text(String selector) {
        return (String) script("""
                return [...document.querySelectorAll(arguments[0])]
                  .filter(element => element.checkVisibility()).map(element => element.innerText).join('\\n')""", selector);
    }

    void awaitText(String selector, String expected) throws Exception {
        Workspace.await(
                name + " shows " + expected + " in " + selector,
                () -> text(selector).contains(expected));
    }

    /** The first button with this text, within the part. */
    WebElement button(String part, String text) {
        return one(part).findElement(By.xpath(".//button[normalize-space() = '" + text + "']"));
    }

    Object script(String code, Object... arguments) {
        return driver.executeScript(code, arguments);
    }

    void click(WebElement element) {
        element.click();
        awaitDrawing();
    }

    /** Types into whatever has the focus. */
    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
        awaitDrawing();
    }

    /** Presses Tab until the focus is on what matches. */
    void tabTo(String selector) {
        for (int presses = 0; !hasFocus(selector); presses++) {
            assertThat(presses).as("presses of Tab to reach " + selector).isLessThan(60);
            new Actions(driver).sendKeys(Keys.TAB).perform();
        }
    }

    boolean hasFocus(String selector) {
        return (Boolean) script("return document.activeElement.matches(arguments[0])", selector);
    }

    /**
     * Scrolls to the element, and returns its middle. A driver that is given the element itself may scroll as the pointer
     * moves, which puts a tooltip away.
     */
    private Point middleOf(WebElement element) {
        script("arguments[0].scrollIntoView({block: 'nearest'})", element);
        awaitDrawing();
        List<?> middle = (List<?>) script("""
                const {x, y, width, height} = arguments[0].getBoundingClientRect();
                return [x + width / 2, y + height / 2]""", element);
        return new Point(((Number) middle.get(0)).intValue(), ((Number) middle.get(1)).intValue());
    }

    void hover(WebElement element) {
        Point middle = middleOf(element);
        new Actions(driver).moveToLocation(middle.x, middle.y).perform();
        awaitDrawing();
    }

    /** With a finger, on the element's middle. */
    void tap(WebElement element) {
        Point middle = middleOf(element);
        PointerInput finger = new PointerInput(PointerInput.Kind.TOUCH, "finger");
        driver.perform(List.of(new Sequence(finger, 0)
                .addAction(finger.createPointerMove(Duration.ZERO, PointerInput.Origin.viewport(), middle))
                .addAction(finger.createPointerDown(0))
                .addAction(finger.createPointerUp(0))));
        awaitDrawing();
    }

    /** No element may reach beyond the page's edge, or beyond a card or a cell that it is in. */
    void assertNothingOverflows() {
        assertThat(script("""
                        const beyond = (inner, outer) => inner.getBoundingClientRect().right > outer.getBoundingClientRect().right + 1;
                        return [...document.querySelectorAll('main *')]
                          .filter(element => [document.documentElement, element.closest('.card'), element.closest('td, th')]
                            .some(outer => outer && beyond(element, outer)))
                          .map(element => element.tagName + ' ' + element.textContent).join('\\n')""")).isEqualTo("");
    }

    /** Script errors and breaches of the page's policy. */
    void assertNoFaults() {
        assertThat(script("return faults.join('\\n')")).isEqualTo("");
    }

    /** Saves the whole page at both widths, if {@code -Dfarflow.screenshots=DIR} asks for it. */
    void screenshots(String page) throws IOException {
        String folder = System.getProperty("farflow.screenshots");
        if (folder == null) {
            return;
        }
        int widthBefore = ((Number) script("return innerWidth")).intValue();
        for (int width : List.of(PHONE, DESKTOP)) {
            resize(width);
            int height = ((Number) script("return document.documentElement.scrollHeight")).intValue();
            new BrowsingContext(driver, driver.getWindowHandle()).setViewport(width, height);
            awaitDrawing();
            Files.write(
                    Files.createDirectories(Path.of(folder)).resolve(page + "-" + name + "-" + width + ".png"),
                    driver.getScreenshotAs(OutputType.BYTES));
        }
        resize(widthBefore);
    }

    @Override
    public void close() {
        driver.quit();
    }
}
