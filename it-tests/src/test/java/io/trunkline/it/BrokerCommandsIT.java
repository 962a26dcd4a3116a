package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.Broker;
import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jolokia.json.JSONArray;
import org.jolokia.json.JSONObject;
import org.jolokia.json.parser.JSONParser;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The broker's commands, against one node. */
@Tag("slow")
class BrokerCommandsIT {
    @AutoClose
    private static TestCluster cluster;

    private static TestNode node;

    @TempDir
    Path files;

    @BeforeAll
    static void startNode() throws Exception {
        cluster = new TestCluster(BrokerCommandsIT.class, 1);
        node = cluster.node("A").start("--no-samples");
    }

    private static ProcessBuilder builder(String words) {
        List<Object> arguments = new ArrayList<>(List.of(words.split(" ")));
        arguments.addAll(List.of("--home", node.home().directory()));
        return Trunkline.builder(arguments.toArray());
    }

    private static Trunkline.Result run(String words) throws Exception {
        return Trunkline.run(builder(words));
    }

    private static JSONObject object(String json) throws Exception {
        return (JSONObject) new JSONParser().parse(json);
    }

    @Test
    void queueIsCreatedFilledShownPurgedAndDeleted() throws Exception {
        node.invoke(Broker.NAME, "createQueue", "dead");
        run("queue create a/jobs --type persistent --ttl 1h --capacity 5 --when-full reject --dead-store dead"
                        + " --delivery-limit 3")
                .assertSucceeded();
        run("publish a/jobs 1 2 3 4 5 6 -p colour=red").assertRefused(1, "message 6", "capacity of 5", "5 accepted");
        assertThat(run("queue purge a/jobs --from 2 --to 3").assertSucceeded()).contains("2 events purged");

        assertThat(run("peek a/jobs --after 1").assertSucceeded().lines())
                .satisfiesExactly(
                        heading -> assertThat(heading).matches("ID +STORED AT +PROPERTIES +BODY"),
                        first -> assertThat(first).matches("4 .* colour=red +4"),
                        second -> assertThat(second).matches("5 .* colour=red +5"));
        JSONObject shown = object(run("queue show a/jobs --json").assertSucceeded());
        assertThat(shown)
                .containsAllEntriesOf(Map.of(
                        "type",
                        "persistent",
                        "ttlMillis",
                        3_600_000L,
                        "whenFull",
                        "reject",
                        "deadStore",
                        "dead",
                        "deliveryLimit",
                        3L,
                        "depth",
                        3L));
        assertThat(shown.get("diagnosis")).asString().containsIgnoringCase("consumer");
        assertThat(run("queue list a").assertSucceeded())
                .containsPattern("a/jobs +persistent +3 +5")
                .doesNotContain("dead");

        run("channel delete a/jobs").assertRefused(1, "no channel 'a/jobs'", "there is a queue");
        assertThat(node.command("queue", "delete", "a/jobs").assertSucceeded()).contains("deleted");
        assertThat(node.strings(Broker.NAME, "QueueNames")).doesNotContain("a/jobs");
        assertThat(node.jmx().query(Amqp.queue("a/jobs"))).isEmpty();
    }

    @Test
    void publishRefusesInputThatIsNotTextUnlessAskedForBytes() throws Exception {
        Path input = Files.write(files.resolve("latin1"), new byte[] {'c', 'a', 'f', (byte) 0xE9, '\n'});

        Trunkline.Result refused = Trunkline.run(builder("publish latin1").redirectInput(input.toFile()));
        assertThat(refused.err()).contains("line 1: this is not UTF-8 text", "--bytes");
        assertThat(Trunkline.run(builder("publish latin1 --bytes").redirectInput(input.toFile()))
                        .assertSucceeded())
                .contains("1 message accepted");
        assertThat(run("peek latin1").assertSucceeded()).containsOnlyOnce("0x636166e9");
    }

    @Test
    void subscribeTakesOnlyWhatItPrints() throws Exception {
        Path input = Files.writeString(files.resolve("input"), "\uFEFFone\r\n\r\nthr\u00e9e\nfour\nfive");
        assertThat(Trunkline.run(builder("publish lines").redirectInput(input.toFile()))
                        .assertSucceeded())
                .contains("5 messages accepted");

        assertThat(run("subscribe lines --count 3").assertSucceeded()).isEqualTo("one\n\nthr\u00e9e\n");

        Process unread = builder("subscribe lines").start();
        try {
            unread.getInputStream().close();
            assertThat(unread.waitFor(60, TimeUnit.SECONDS)).isTrue();
            assertThat(unread.exitValue()).isEqualTo(1);
        } finally {
            unread.destroyForcibly();
        }

        Trunkline.Result rest = run("subscribe lines --count 3 --timeout 1s --json");
        rest.assertRefused(1, "only 2 of 3");
        assertThat(object(rest.out().lines().findFirst().orElseThrow()))
                .containsAllEntriesOf(Map.of("id", 4L, "body", "four", "deliveryCount", 0L));
        eventually().until(() -> node.number(Amqp.queue("lines"), "Depth") == 0);
    }

    @Test
    void channelIsReadFromAnIdAndItsTextStaysText() throws Exception {
        String name = "odd,name=*\"";
        String text = "red\u001b[31m\u009b\nline \\ \"two\"";
        run("channel create " + name).assertSucceeded();
        try (var amqp = new Amqp(node)) {
            amqp.publish(name, "first", text);
        }
        assertThat(run("subscribe " + name + " --after 1 --count 1").assertSucceeded())
                .isEqualTo("red\\u001b[31m\\u009b\\nline \\ \"two\"\n");

        String peeked = run("peek " + name + " --json").assertSucceeded();
        assertThat(peeked.strip()).doesNotContainPattern("\\p{Cc}");
        assertThat((JSONObject) ((JSONArray) new JSONParser().parse(peeked)).get(1))
                .containsEntry("body", text);
    }

    @Test
    void fullQueueStopsAPublisherAtItsTimeout() throws Exception {
        node.invoke(Broker.NAME, "createQueue", "narrow", "", "", 1L, "block", "", 10);
        run("publish narrow a b --timeout 1s")
                .assertRefused(1, "message 2 got no credit", "queue show", "routed address", "1 accepted");
    }

    @Test
    void mistakesAreRefusedInAFewWords() throws Exception {
        run("queue create q --local --clustered").assertRefused(2, "--local", "--clustered");
        run("queue create q --type fast").assertRefused(2, "'fast'", "persistent");
        run("subscribe q --timeout 5").assertRefused(2, "--timeout", "10s");
        run("publish a//b text").assertRefused(1, "a//b", "empty part");
        run("journal salvage").assertRefused(1, "in use");
    }

    @Test
    void statusShowsTheAmqpAddress() throws Exception {
        assertThat(run("status").assertSucceeded()).contains("amqp://127.0.0.1:" + node.port(5672));
    }

    @Test
    void createSaysWhatIsKeptAndUpdateChangesOnlyWhatIsGiven() throws Exception {
        assertThat(run("channel create ticks").assertSucceeded())
                .contains("until it is purged", "Only durable events", "--max-bytes");
        run("channel update ticks --ttl 1h --dead-store none").assertSucceeded();
        run("channel update ticks --max-bytes 2MB --redelivery-delay 1s:1m").assertSucceeded();
        assertThat(object(run("channel show ticks --json").assertSucceeded()))
                .containsAllEntriesOf(Map.of(
                        "ttlMillis", 3_600_000L, "maxBytes", 2L << 20, "deadStore", "", "redeliveryDelay", "1s:1m"));
        run("channel update ticks --max-bytes much").assertRefused(2, "much", "500MB");
        run("channel delete ticks").assertSucceeded();
    }
}
