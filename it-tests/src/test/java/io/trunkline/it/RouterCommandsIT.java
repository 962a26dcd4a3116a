package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.Message;
import org.jolokia.json.JSONArray;
import org.jolokia.json.JSONObject;
import org.jolokia.json.parser.JSONParser;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The router's commands, against two nodes of different clusters. */
@Tag("slow")
class RouterCommandsIT {
    @AutoClose
    private static TestCluster cluster;

    private static TestNode a;
    private static TestNode b;

    @BeforeAll
    static void startNodes() throws Exception {
        cluster = new TestCluster(RouterCommandsIT.class, 2);
        a = cluster.node("A").start("--no-samples");
        b = cluster.node("B").start("--no-samples", "--cluster", "apart-" + UUID.randomUUID());
    }

    private static ProcessBuilder builder(String words) {
        return Trunkline.builder(Stream.concat(
                        Stream.of(words.split(" ")),
                        Stream.of("--home", a.home().directory()))
                .toArray());
    }

    private static Trunkline.Result run(String words) throws Exception {
        return Trunkline.run(builder(words));
    }

    private static JSONObject object(String words) throws Exception {
        return (JSONObject) new JSONParser().parse(run(words + " --json").assertSucceeded());
    }

    @Test
    void anAddressIsCreatedUsedChangedAndDeleted() throws Exception {
        assertThat(run("address create news/# --treatment multicast").assertSucceeded())
                .contains("address 'news/#': created");
        try (var client = new Amqp(a)) {
            var first = client.receiver("news/today", 1);
            var second = client.receiver("news/today", 1);
            second.openFuture().get();
            client.sender("news/today").send(Message.create("both"));
            assertThat(first.receive(30, TimeUnit.SECONDS).message().body()).isEqualTo("both");
            assertThat(second.receive(30, TimeUnit.SECONDS).message().body()).isEqualTo("both");
            assertThat(run("router link list").assertSucceeded()).contains("ADDRESS", "news/today");
        }
        assertThat(object("address update news/# --treatment closest")).containsEntry("treatment", "closest");
        run("address create news/#").assertRefused(1, "news/#");
        run("address delete news/#").assertSucceeded();
        run("address show news/#").assertRefused(1, "news/#");
    }

    @Test
    void connectJoinsRoutersAndChangesTheCost() throws Exception {
        String target = "127.0.0.1:" + b.port(7830);
        assertThat(run("router connect " + target).assertSucceeded()).contains("at cost 1");
        run("router connect " + target + " --cost 7").assertSucceeded();
        eventually()
                .untilAsserted(() -> assertThat(object("router node show B")).containsEntry("cost", 7L));
        assertThat((JSONArray) new JSONParser()
                        .parse(run("router connection list --json").assertSucceeded()))
                .isNotEmpty();
        run("router connector delete " + target).assertSucceeded();
    }

    @Test
    void aLinkRouteReachesAnotherNodeAsABroker(@TempDir Path files) throws Exception {
        String password = b.home().password();
        Path input = Files.writeString(files.resolve("password"), password + "\n");
        String create = "router connector create 127.0.0.1:" + b.port(5672) + " --role broker --name far --user admin";
        String printed = Trunkline.run(
                        builder(create + " --password-stdin --json").redirectInput(input.toFile()))
                .assertSucceeded();
        assertThat(printed).contains("\"user\":\"admin\"").doesNotContain(password);
        run("router link-route create far/# --connector far").assertSucceeded();
        eventually()
                .until(() -> a.get("trunkline:type=Connector,name=far", "State").equals("connected"));

        try (var client = new Amqp(a)) {
            client.publish("far/jobs", "one");
        }
        assertThat(b.number(Amqp.queue("far/jobs"), "Depth")).isOne();
        assertThat(object("router link-route update far/# --direction out"))
                .containsEntry("connector", "far")
                .containsEntry("direction", "out");
    }

    @Test
    void managementOverAmqpAdmitsAdminAndNotAnonymous() throws Exception {
        assertThat(queryStatus(
                        new ConnectionOptions().user("admin").password(a.home().password())))
                .isEqualTo(200);
        assertThat(queryStatus(new ConnectionOptions())).isEqualTo(403);
    }

    @Test
    void theManualsPythonExampleWorks() throws Exception {
        String manual = Files.readString(Trunkline.CHECKOUT.resolve("docs/reference/router.md"));
        String example = manual.split("```python\\R", 2)[1]
                .split("```", 2)[0]
                .replace("5672", String.valueOf(a.port(5672)))
                .replace("trunkline-home", a.home().directory().toString());
        assertThat(Trunkline.run(new ProcessBuilder("/usr/bin/python3", "-c", example))
                        .assertSucceeded())
                .startsWith("200 ")
                .contains("balanced");
    }

    private static Object queryStatus(ConnectionOptions options) throws Exception {
        try (var client = Client.create()) {
            var connection = client.connect("127.0.0.1", a.port(5672), options);
            var replies = connection.openDynamicReceiver();
            connection
                    .openSender("$management")
                    .send(Message.create()
                            .property("operation", "QUERY")
                            .property("type", "node")
                            .replyTo(replies.address()));
            return replies.receive(30, TimeUnit.SECONDS).message().property("statusCode");
        }
    }

    @Test
    void aListenerOpensAPort() throws Exception {
        Object port = object("router listener create 127.0.0.1:0 --name more").get("boundPort");
        new Socket("127.0.0.1", ((Number) port).intValue()).close();
        run("router listener delete more").assertSucceeded();
    }

    @ParameterizedTest
    @CsvSource({
        "address create a --treatment flood, --treatment",
        "address create a?b, a?b",
        "address update a, nothing to change",
        "router connect nowhere, HOST:PORT",
        "router connect 127.0.0.1:1 --cost 0, --cost",
        "router link-route create a --node A --connector c, keep one",
        "router node delete A, delete"
    })
    void usageErrorsExitWithTwo(String words, String mention) throws Exception {
        run(words).assertRefused(2, mention);
    }
}
