package io.trunkline.it.console;

import static io.trunkline.it.harness.Trunkline.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.Base64;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;

/** The console of node A, in a real browser. */
@Tag("slow")
class ConsoleIT {
    private static final String BROKER = "trunkline:type=Broker";
    private static final String STORES = "trunkline:type=Stores";
    private static final String ODD_NAME = "<b>a,b=c:\"*é";

    private static TestCluster cluster;
    private static TestNode node;
    private static Browser browser;

    @BeforeAll
    static void start() throws Exception {
        cluster = new TestCluster(ConsoleIT.class, 2);
        node = cluster.node("A").start(TestCluster.quickDetection());
        browser = new Browser(node, "admin");
    }

    @AfterEach
    void theBrowserHasNoComplaint() {
        browser.run("document.querySelector('dialog')?.close()");
        assertThat(browser.complaints()).isEmpty();
    }

    @AfterAll
    static void stop() throws Exception {
        try {
            if (browser != null) {
                browser.close();
            }
        } finally {
            cluster.close();
        }
    }

    @Test
    void aKeyedChannelIsCreatedPublishedToSnoopedOnAndDeletedWithItsTextAsTyped() throws Exception {
        String markup = "<img src=x onerror=alert(1)>";
        browser.open("stores");
        browser.press("New store");
        browser.fill("name", ODD_NAME);
        browser.fill("keys", "symbol");
        browser.fill("ttl", "soon");
        browser.press("Create");
        browser.awaitText("dialog [role=alert]", "is 'soon'; write it like");
        browser.fill("ttl", "");
        browser.press("Create");
        browser.awaitExactly("h1", ODD_NAME);
        assertThat(node.strings(BROKER, "ChannelNames")).contains(ODD_NAME);

        browser.press("Snoop");
        browser.awaitText("main", "Listening");
        browser.publish("old", "symbol=TEA");
        browser.publish(markup, "symbol=TEA\nprice:double=9.5");
        browser.awaitExactly("tbody pre", markup, "old");
        browser.photograph("snoop");

        browser.press("Keys");
        browser.awaitExactly("tbody pre", markup);
        browser.awaitText("tbody", "TEA", "price=9.5");
        assertThat(browser.all("main b, main img")).isEmpty();
        browser.press("Delete symbol TEA");
        browser.press("Delete");
        browser.awaitText("main", "No key has a value");

        browser.open("stores?filter=" + Browser.encoded("<b>"));
        browser.press(ODD_NAME);
        browser.press("Delete");
        browser.press("Delete");
        // Until the console has left the page by itself, it could undo the next test's first move.
        browser.awaitText("#toasts", "Deleted " + ODD_NAME);
        assertThat(node.strings(BROKER, "ChannelNames")).doesNotContain(ODD_NAME);
    }

    @Test
    void theCoordinationPageSaysHowToGetVoters() {
        browser.open("coordination");
        browser.awaitText("#page", "This node knows of no voters", "--voters A");
    }

    @Test
    void aQueueIsFoundEditedAndPurgedAndAStrayEnterDestroysNothing() throws Exception {
        String queue = "trunkline:type=Queue,name=shop/eu/orders";
        node.invoke(BROKER, "createQueue", "shop/eu/orders");
        node.invoke(STORES, "publish", "shop/eu/orders", "tea", new String[0], true);
        browser.open("cluster");
        browser.awaitExactly("h1", "Cluster");

        browser.type("4");
        browser.press("Folders in shop");
        browser.awaitText(".tree", "eu");
        browser.type("/", "ORDERS");
        browser.awaitExactly("tbody .name", "shop/eu/orders");
        browser.photograph("stores");
        browser.press("shop/eu/orders");
        browser.awaitText("main", "Diagnosis", "No consumer is attached");
        browser.photograph("store");
        browser.press("Edit");
        browser.fill("capacity", "7");
        browser.type(Keys.ENTER);
        eventually().until(() -> node.number(queue, "Capacity") == 7);
        browser.awaitExactly("dialog");

        browser.press("Peek");
        browser.awaitExactly("tbody pre", "tea");
        browser.press("Purge");
        browser.type(Keys.ENTER);
        browser.awaitExactly("dialog");
        node.invoke(STORES, "publish", "shop/eu/orders", "jam", new String[0], true);
        browser.awaitExactly("tbody pre", "tea", "jam");
        assertThat(browser.focused()).as("the focus, after an update").isEqualTo("Purge");
        browser.type(Keys.ENTER, Keys.TAB, Keys.ENTER);
        browser.awaitText("#toasts", "Removed 2 messages");
    }

    @Test
    void aLongListingComesInPages() throws Exception {
        for (int i = 100; i < 160; i++) {
            node.invoke(BROKER, "createChannel", "many/" + i);
        }
        node.invoke(STORES, "publish", "many/157", "deep", new String[0], false);
        browser.open("stores?folder=many");
        browser.awaitText("footer", "1–50 of 60");
        browser.press("Next");
        browser.awaitText("tbody tr:first-child", "many/150");
        browser.press("Depth");
        browser.awaitText("tbody tr:first-child", "many/157");
    }

    @Test
    void aNodeJoinsWithAFlushAndLeavesTheGridAndTheTopology() throws Exception {
        TestNode other = cluster.node("B").start(TestCluster.quickDetection());
        browser.open("router");
        browser.awaitExactly(".topology .router text", "A", "B");
        browser.awaitExactly(".topology .cost text", "1");
        browser.awaitText("[aria-label=Addresses]", "multicast");
        browser.photograph("router");
        browser.open("cluster");
        browser.awaitExactly("th.member strong", "A", "B");
        browser.awaitText("[aria-label=Flushes]", "B, round 1", "counter A 8 B");
        browser.photograph("cluster");

        other.kill();
        browser.awaitExactly("th.member strong", "A");
        browser.awaitText("[aria-label='Membership events']", "B failed");
    }

    @Test
    void aBadReloadIsRefusedAndAGoodOneShowsItsDifferenceAndItsRestart() throws Exception {
        browser.open("configuration");
        browser.awaitText("[aria-label=Stacks]", "tcp-nio", "frag_size=62K");
        node.editStacks(xml -> xml.replaceFirst("frag_size", "frag_sise"));
        browser.press("Reload");
        browser.awaitText(".notice.bad", "was refused, and nothing has changed", "frag_sise", "stacks.xml");

        node.editStacks(
                xml -> xml.replaceFirst("frag_sise=\"62K", "frag_size=\"60K").replaceFirst("<UNICAST3", "<STATS/>$0"));
        browser.press("Reload");
        browser.awaitText(".diff", "STATS added");
        browser.awaitExactly(".diff ins", "60000");
        browser.photograph("configuration");
        browser.press("Restart tcp");
        browser.press("Restart");
        browser.awaitText("#toasts", "Stack tcp is restarted");
        assertThat(node.strings(TestNode.FACTORY, "PendingRestart")).isEmpty();
        browser.awaitExactly("#page .notice");
        node.editStacks(xml -> xml.replace("<STATS/>", "").replaceFirst("60K", "62K"));
        node.invoke(TestNode.FACTORY, "config");
        node.invoke(TestNode.FACTORY, "restartStack", "tcp");
    }

    @Test
    void aStopAndAStartArePreviewedAndTheGraphShowsWhoWaits() throws Exception {
        browser.open("deployments");
        browser.press("Stop broker-service.xml");
        browser.awaitText("dialog", "other deployment", "trunkline:type=RouterNetwork router-service.xml");
        browser.press("Stop");
        browser.awaitText("tbody", "waits for trunkline:type=Broker, which is stopped");
        assertThat(browser.all(".arrow.unmet")).isNotEmpty();
        browser.photograph("deployments");

        browser.open("stores");
        browser.awaitText("main", "The broker is not running");
        browser.open("deployments");
        browser.press("Start broker-service.xml");
        browser.awaitText("dialog", "brings up", "trunkline:type=NodeDirectory");
        browser.press("Start");
        browser.awaitText("#toasts", "broker-service.xml is started");
        browser.awaitExactly(".arrow.unmet");
    }

    @Test
    void theReadOnlyRoleSeesEveryPageAndCanPressNothingThatChanges() throws Exception {
        node.invoke(BROKER, "createChannel", "watched", "", "", 0L, "", "", "id", false);
        node.invoke(STORES, "publish", "watched", "visible", new String[] {"id=1"}, true);
        try (var monitor = new Browser(node, "monitor")) {
            monitor.awaitText("#sidebar", "monitor, read-only");
            for (String[] view : new String[][] {
                {"cluster", "Membership events", null},
                {"router", "Topology", null},
                {"deployments", "Dependency graph", "Stop broker-service.xml"},
                {"configuration", "Stack file", "Reload"},
                {"stores", "Folders", "New store"},
                {"channel?name=watched", "Diagnosis", "Purge"},
                {"channel?name=watched&tab=snoop", "Diagnosis", "Publish"},
                {"channel?name=watched&tab=keys", "Diagnosis", "Delete"}
            }) {
                monitor.open(view[0]);
                monitor.awaitText("main", view[1]);
                if (view[2] != null) {
                    assertThat(monitor.control(view[2]).isEnabled()).as(view[2]).isFalse();
                }
            }
            assertThat(monitor.all("main").get(0).getText()).doesNotContain("visible", "Peek", "Snoop");
            assertThat(monitor.complaints()).isEmpty();
        }
    }

    @Test
    void theThemeIsRememberedAndThePolicyRefusesMarkup() {
        browser.run("document.documentElement.dataset.theme = 'light'");
        String background = "return getComputedStyle(document.body).backgroundColor";
        Object light = browser.run(background);
        browser.press("Dark");
        browser.reload();
        browser.awaitExactly("#theme", "Light");
        assertThat(browser.run(background)).isNotEqualTo(light);

        assertThatThrownBy(() -> browser.run("document.body.innerHTML = '<b>'")).hasMessageContaining("TrustedHTML");
        assertThat(eventually().until(browser::complaints, complaints -> !complaints.isEmpty()))
                .singleElement()
                .asString()
                .contains("TrustedHTML");
    }

    @ParameterizedTest
    @CsvSource({
        "console/app.js, true, 200",
        "console/app.js, false, 401",
        "console/absent.js, true, 404",
        "console/%2e%2e/HttpEndpoint.class, true, 404"
    })
    void onlyTheConsolesOwnFilesAreServedAndOnlyAfterALogin(String path, boolean login, int status) throws Exception {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + node.port(8778) + "/" + path));
        if (login) {
            String password = Files.readString(node.home().directory().resolve("conf/admin.password"));
            byte[] credentials = ("admin:" + password.strip()).getBytes(UTF_8);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
        }
        var response = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.discarding());
        assertThat(response.statusCode()).isEqualTo(status);
    }
}
