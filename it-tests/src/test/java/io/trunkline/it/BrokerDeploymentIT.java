package io.trunkline.it;

import static io.trunkline.it.harness.TestNode.deployment;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.Broker;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import io.trunkline.it.storeapps.Relay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.ObjectName;
import org.apache.qpid.protonj2.client.Message;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The broker in a node's life: descriptors, injection, restarts, backups and a boot that must fail. */
@Tag("slow")
class BrokerDeploymentIT {
    private static final String ORDERS = Amqp.queue("shop/orders");
    private static final String SHOP = """
            <server>
              <mbean code="io.trunkline.it.storeapps.Relay" name="shop:service=Relay"/>
              <mbean code="io.trunkline.broker.QueueDefinition" name="shop:type=Queue,name=shop/orders">
                <attribute name="DeadStore">shop/dead</attribute>
                <attribute name="DeliveryLimit">2</attribute>
                <attribute name="Capacity">100</attribute>
              </mbean>
              <mbean code="io.trunkline.broker.QueueDefinition" name="shop:service=Dead">
                <attribute name="Name">shop/dead</attribute>
              </mbean>
              <mbean code="io.trunkline.broker.ChannelDefinition" name="shop:type=Channel,name=shop/news">
                <attribute name="Ttl">1h</attribute>
              </mbean>
            </server>
            """;

    @AutoClose
    private TestCluster cluster;

    private TestNode node;

    @BeforeEach
    void planNodes() throws Exception {
        cluster = new TestCluster(BrokerDeploymentIT.class, 2);
        node = cluster.node("A");
    }

    private static JavaArchive shop() {
        return ShrinkWrap.create(JavaArchive.class, "shop.sar")
                .addPackage(Relay.class.getPackage())
                .addAsManifestResource(new StringAsset(SHOP), "jboss-service.xml");
    }

    @Test
    void applicationUsesItsOwnStoresWhichOutliveIt() throws Exception {
        node.start("--no-samples").deploy(shop());
        try (var amqp = new Amqp(node)) {
            amqp.publish("shop/orders", "tea", "bad", "jam");
            assertThat(amqp.take("shop/news?after=0", 2)).containsExactly("sold tea", "sold jam");
            assertThat(amqp.take("shop/dead", 1)).containsExactly("bad");
            assertThat(node.get("shop:service=Relay", "CalledProperly")).isEqualTo(true);

            node.undeploy("shop.sar");
            assertThat(node.number(ORDERS, "Consumers")).isZero();
            assertThat(node.number(Amqp.channel("shop/news"), "Publishers")).isZero();
            amqp.publish("shop/orders", "pie");
        }
        node.jmx().server().setAttribute(new ObjectName(ORDERS), new Attribute("Capacity", 7L));
        assertThat(node.terminate()).isZero();
        assertThat(node.output()).doesNotContain("ERROR", "interrupt");

        node.start();
        assertThat(node.number(ORDERS, "Capacity")).isEqualTo(7);
        assertThat(node.number(ORDERS, "Depth")).isEqualTo(1);
        node.deploy(shop());
        assertThat(node.number(ORDERS, "Capacity")).isEqualTo(100);
        try (var amqp = new Amqp(node)) {
            assertThat(amqp.take("shop/news?after=2", 1)).containsExactly("sold pie");
        }

        assertThat(node.invoke(deployment("broker-service.xml"), "redeploy")).isEqualTo("STARTED");
        eventually().until(() -> node.number(ORDERS, "Consumers") == 1);
        try (var amqp = new Amqp(node)) {
            amqp.publish("shop/orders", "fig");
            assertThat(amqp.take("shop/news?after=3", 1)).containsExactly("sold fig");
        }

        for (String store : List.of("shop/orders", "new")) {
            Path file = Files.writeString(
                    node.home().directory().resolve("clash-service.xml"),
                    "<server><mbean code='io.trunkline.broker.QueueDefinition' name='%s'/></server>"
                            .formatted(Amqp.queue(store)));
            Trunkline.Result refused = node.command("deploy", file);
            assertThat(refused.exit()).isEqualTo(1);
            assertThat(refused.out() + refused.err()).contains("trunkline:type=QueueDefinition,name=" + store);
        }
    }

    @Test
    void redeployedRouterKeepsTheLanesAndGivesBackItsMemory() throws Exception {
        String router = "trunkline:type=Router";
        node.start("--no-samples");
        List<Path> lanes = laneThreads();
        String descriptor = Files.readString(node.home().deployments().resolve("broker-service.xml"))
                .replace(router + "\"/>", router + "\"><attribute name='MemoryLimitBytes'>9000000</attribute></mbean>");
        try (var amqp = new Amqp(node)) {
            amqp.manualReceiver("balanced/work", 10).openFuture().get();
            amqp.sender("balanced/work").send(Amqp.numbered(1, 100_000));
            amqp.sender("volatile").send(Message.create(new byte[100_000])).awaitAccepted();
            eventually().until(() -> node.number(router, "MemoryUsedBytes") > 200_000);

            node.deploy("broker-service.xml", descriptor.getBytes(StandardCharsets.UTF_8));
        }
        assertThat(node.number(router, "MemoryLimitBytes")).isEqualTo(9_000_000);
        assertThat(laneThreads()).isNotEmpty().isEqualTo(lanes);
        assertThat(node.output()).doesNotContain("left the thread");
        node.invoke(Broker.NAME, "destroy");
        eventually().until(() -> node.number(router, "MemoryUsedBytes"), used -> used == 0);

        node.jmx().server().setAttribute(new ObjectName(router), new Attribute("Lanes", lanes.size() + 1));
        node.invoke(router, "destroy");
        node.invoke(router, "create");
        eventually().until(() -> laneThreads().size() == lanes.size() + 1);
    }

    private List<Path> laneThreads() throws Exception {
        List<Path> lanes = new ArrayList<>();
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + node.pid() + "/task"))) {
            for (Path thread : threads.sorted().toList()) {
                try {
                    if (Files.readString(thread.resolve("comm")).startsWith("trunkline-lane")) {
                        lanes.add(thread);
                    }
                } catch (IOException e) {
                    // The thread has ended.
                }
            }
        }
        return lanes;
    }

    @Test
    void backupStartsAndDamageIsFoundAndSalvaged() throws Exception {
        node.start("--no-samples");
        try (var amqp = new Amqp(node)) {
            amqp.publish("kept", "first", "to be damaged", "third");
        }
        TestNode copy = cluster.node("B");
        node.command("backup", copy.home().directory()).assertSucceeded();
        node.command("backup", copy.home().directory()).assertRefused(1, "not an empty directory");
        assertThat(Files.getPosixFilePermissions(copy.home().passwordFile()))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(node.terminate()).isZero();

        copy.start();
        assertThat(copy.strings(NodeClient.KERNEL, "Deployments")).noneMatch(name -> name.startsWith("sample"));
        try (var amqp = new Amqp(copy)) {
            assertThat(amqp.take("kept", 3)).containsExactly("first", "to be damaged", "third");
        }
        copy.kill();

        String damaged = damage("to be damaged").getFileName().toString();
        Trunkline.Result verified = node.command("journal", "verify");
        assertThat(verified.exit()).isEqualTo(1);
        assertThat(verified.out()).contains(damaged);
        assertThat(node.command("journal", "salvage").assertSucceeded()).contains("Salvaged");
        node.start();
        try (var amqp = new Amqp(node)) {
            assertThat(amqp.take("kept", 2)).containsExactly("first", "third");
        }
    }

    private Path damage(String text) throws Exception {
        try (Stream<Path> files = Files.list(node.home().directory().resolve("data/journal"))) {
            for (Path file : files.toList()) {
                byte[] bytes = Files.readAllBytes(file);
                int offset = new String(bytes, StandardCharsets.ISO_8859_1).indexOf(text);
                if (offset >= 0) {
                    bytes[offset] ^= 1;
                    return Files.write(file, bytes);
                }
            }
        }
        throw new AssertionError("no file of the journal holds '" + text + "'");
    }

    @Test
    void takenAmqpPortIsNamed() throws Exception {
        try (var taken = new ServerSocket(node.port(5672), 1, InetAddress.getLoopbackAddress())) {
            node.startAndFail("--no-samples")
                    .assertRefused(1, "AMQP", Integer.toString(taken.getLocalPort()), "--port-offset");
        }
    }
}
