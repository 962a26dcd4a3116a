package io.trunkline.it.stored;

import static io.trunkline.it.harness.Trunkline.eventually;
import static io.trunkline.it.stored.Fixtures.data;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.Broker;
import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Adds this version's data directory to those that {@link StoredDataIT} opens. It runs only when it is named. */
class FixtureWriter {
    /** A century, so that nothing expires. */
    private static final String TTL = "876000h";

    private static final long YEAR_2100_MILLIS = 4_102_444_800_000L;
    private static final Set<String> OF_THE_PROCESS = Set.of("node.lock", "node.properties", "lock", "in_use.lock");

    @Test
    void write(@TempDir Path earlier) throws Exception {
        String version = System.getProperty("trunkline.version").replace("-SNAPSHOT", "");
        Path fixture = Fixtures.DIRECTORY.resolve(version);
        assertThat(fixture).as("a fixture, which is never written again,").doesNotExist();
        try (var cluster = new TestCluster(FixtureWriter.class, 1)) {
            TestNode node = cluster.node("A").start("--no-samples");
            node.invoke(Inventory.ACCESS, "addUser", Fixtures.USER, Fixtures.PASSWORD);
            fill(node, "local");
            node.terminate();

            Fixtures.awaitServing(node.start("--voters", "A"));
            node.invoke(Inventory.ACCESS, "addUser", "bob", Fixtures.PASSWORD);
            fill(node, "clustered");
            Path journal = Path.of("cluster", (String) node.get("trunkline:type=Replication", "GroupId"), "journal");
            node.terminate();
            // The replica's journal stays behind the log, as after a power cut, so that opening must read both.
            Predicate<Path> lasting = file -> !file.startsWith("tmp")
                    && !OF_THE_PROCESS.contains(file.getFileName().toString());
            Fixtures.copy(data(node), earlier, lasting.and(file -> file.startsWith(journal)));

            Fixtures.awaitServing(node.start());
            try (var client = new Amqp(node)) {
                client.publish("clustered/dead", "in the log alone");
            }
            List<String> contents = Inventory.of(node);
            node.terminate();
            Fixtures.copy(data(node), fixture.resolve("data"), lasting.and(file -> !file.startsWith(journal)));
            Fixtures.copy(earlier, fixture.resolve("data"), lasting);
            Fixtures.copy(node.home().deployments(), fixture.resolve("deployments"), file -> file.toString()
                    .endsWith(".xml"));
            Files.write(fixture.resolve(Fixtures.CONTENTS), contents);
        }
    }

    private static void fill(TestNode node, String side) throws Exception {
        boolean clustered = side.equals("clustered");
        String dead = side + "/dead";
        node.invoke(Broker.NAME, "createQueue", dead, "mixed", "", 0L, "", "", 10, clustered);
        node.invoke(
                Broker.NAME, "createQueue", side + "/orders", "persistent", TTL, 100L, "reject", dead, 3, clustered);
        node.invoke(Broker.NAME, "createChannel", side + "/news", "persistent", "", 50L, "", "", "", false, clustered);
        node.invoke(Broker.NAME, "createChannel", side + "/prices", "mixed", "", 0L, "", "", "symbol", true, clustered);
        node.invoke(Inventory.ACCESS, "grant", side + "/private", Fixtures.USER, "10.1.0.0/16", "publish,peek");
        try (var client = new Amqp(node)) {
            fillOrders(node, client, side + "/orders");
            send(
                    client.sender(side + "/prices"),
                    quote("ACME").property("bid", 10.5).property("ask", 10.75),
                    quote("ACME").property("bid", 10.25).property("trunkline_delta", true),
                    quote("GONE"),
                    quote("GONE").property("trunkline_delete", true));
        }
        try (JMSContext context = Fixtures.logIn(node);
                JMSConsumer subscriber = Fixtures.subscribe(context, side)) {
            for (int n = 1; n <= 3; n++) {
                context.createProducer().setProperty("n", n).send(context.createTopic(side + "/news"), "news " + n);
            }
            assertThat(subscriber.receiveBody(String.class, 60_000)).isEqualTo("news 1");
        }
    }

    private static void fillOrders(TestNode node, Amqp client, String queue) throws Exception {
        client.publish(queue, "consumed", "rejected", "failed once");
        try (Receiver receiver = client.manualReceiver(queue, 0).addCredit(3)) {
            receiver.receive().accept();
            receiver.receive().reject("shop:no-stock", "there is no tea");
            receiver.receive().modified(true, false);
        }
        eventually().until(() -> node.number(Amqp.queue(queue), "Depth") == 1);
        send(
                client.sender(queue),
                Message.create("größe").messageId("order-4").property("n", 4L),
                Message.create("urgent").priority((byte) 9),
                Message.create("delayed").annotation("x-opt-delivery-time", YEAR_2100_MILLIS),
                Message.create("for ann").property("trunkline_subjects", Fixtures.USER));
    }

    private static Message<?> quote(String symbol) throws ClientException {
        return Message.create().property("symbol", symbol);
    }

    private static void send(Sender sender, Message<?>... messages) throws ClientException {
        for (Message<?> message : messages) {
            sender.send(message.durable(true)).awaitAccepted();
        }
    }
}
