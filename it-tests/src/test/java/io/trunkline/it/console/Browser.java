package io.trunkline.it.console;

import static io.trunkline.it.harness.Trunkline.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/**
 * Headless Chromium, logged in to one node's console. It finds things as a reader does, by their words.
 *
 * <p>The tests leave a picture of each page, in both themes, in {@code it-tests/target/screenshots/}. In the console's
 * source, each file in {@code pages/} has a {@code load} that asks MBeans and a {@code render} that returns elements.
 * {@code lib/dom.js} applies only the differences.
 */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    Browser(TestNode node, String user) throws IOException {
        var options = new ChromeOptions()
                .setBinary(onPath("chromium", "chromium-browser", "google-chrome"))
                .addArguments(
                        "--headless",
                        "--window-size=1360,1000",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (new UnixSystem().getUid() == 0) {
            options.addArguments("--no-sandbox");
        }
        // With both paths given, Selenium downloads nothing.
        var service = new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver"))
                .build();
        String password = Files.readString(node.home().directory().resolve("conf/" + user + ".password"));
        driver = new ChromeDriver(service, options);
        driver.get("http://%s:%s@127.0.0.1:%d/".formatted(user, encoded(password.strip()), node.port(8778)));
    }

    private static File onPath(String... names) {
        return Stream.of(names)
                .flatMap(name -> Pattern.compile(File.pathSeparator)
                        .splitAsStream(System.getenv("PATH"))
                        .map(directory -> new File(directory, name)))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        names[0] + " is not on the PATH; install Debian's chromium and chromium-driver"));
    }

    static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    /** Goes to a place such as {@code stores?folder=a}. */
    void open(String place) {
        driver.executeScript("location.hash = arguments[0]", "#/" + place);
    }

    /** Returns once the new document has loaded, which a script's own reload would not wait for. */
    void reload() {
        driver.navigate().refresh();
    }

    /** Clicks the button or link with this text or label, in the dialog if one is open. */
    void press(String words) {
        eventually().alias("pressing " + words).untilAsserted(() -> control(words)
                .click());
    }

    WebElement control(String words) {
        String scope = all("dialog[open]").isEmpty() ? "" : "dialog[open] ";
        var found = (WebElement) driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])]"
                        + ".find(it => [it.textContent, it.ariaLabel].includes(arguments[1]))",
                scope + ":is(a, button)",
                words);
        assertThat(found).as("a control named %s", words).isNotNull();
        return found;
    }

    /** Replaces the text in a field of the open dialog. */
    void fill(String name, String text) {
        WebElement field = driver.findElement(By.cssSelector("dialog [name=" + name + "]"));
        field.clear();
        field.sendKeys(text);
    }

    /** Through the form of the store that is shown. */
    void publish(String body, String properties) {
        press("Publish");
        fill("body", body);
        fill("properties", properties);
        press("Publish");
        awaitExactly("dialog");
    }

    /** Types wherever the focus is. */
    void type(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    String focused() {
        return driver.switchTo().activeElement().getText();
    }

    List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    List<String> texts(String selector) {
        return all(selector).stream().map(WebElement::getText).toList();
    }

    /** Waits until the elements together say all of this. */
    void awaitText(String selector, String... parts) {
        eventually().untilAsserted(() -> assertThat(String.join("\n", texts(selector)))
                .contains(parts));
    }

    void awaitExactly(String selector, String... texts) {
        eventually().untilAsserted(() -> assertThat(texts(selector)).containsExactly(texts));
    }

    /** Leaves a picture in each theme in {@code target/screenshots}. */
    void photograph(String name) throws IOException {
        Path directory = Files.createDirectories(Trunkline.CHECKOUT.resolve("it-tests/target/screenshots"));
        for (String theme : List.of("dark", "light")) {
            driver.executeScript("document.documentElement.dataset.theme = arguments[0]", theme);
            Files.write(directory.resolve(name + "-" + theme + ".png"), driver.getScreenshotAs(OutputType.BYTES));
        }
    }

    Object run(String script) {
        return driver.executeScript(script);
    }

    /** Script errors, failed requests and breaches of the security policy, since the last call. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
