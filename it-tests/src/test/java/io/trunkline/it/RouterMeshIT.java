package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.Sender;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The routers of one cluster, with nothing configured. */
class RouterMeshIT {
    private static final String ROUTER = "trunkline:type=Router";

    @Test
    void routersFindEachOtherAndOutliveTheStackAndTheFactory() throws Exception {
        try (var cluster = new TestCluster(RouterMeshIT.class, 2)) {
            TestNode a = cluster.node("A").start("--no-samples");
            TestNode b = cluster.node("B").start("--no-samples");
            try (var atA = new Amqp(a);
                    var atB = new Amqp(b)) {
                Receiver receiver = atB.receiver("balanced/work", 10);
                Sender sender = atA.sender("balanced/work");
                pass(sender, receiver, "first");

                b.invoke(TestNode.FACTORY, "restartStack", "tcp");
                pass(sender, receiver, "after the stack's restart");
                a.command("deploy", Trunkline.CHECKOUT.resolve("deployments/multiplexer-service.xml"))
                        .assertSucceeded();
                pass(sender, receiver, "after the factory's redeployment");
                assertThat(a.output() + b.output()).doesNotContain("Lost router", "WARN", "ERROR");

                b.invoke("trunkline:type=RouterNetwork", "stop");
                eventually().untilAsserted(() -> assertThat(a.strings(ROUTER, "Routers"))
                        .containsExactly("A"));
                b.invoke("trunkline:type=RouterNetwork", "start");
                eventually().untilAsserted(() -> assertThat(a.strings(ROUTER, "Routers"))
                        .containsExactly("A", "B"));
                pass(sender, receiver, "after the network's restart");
                for (String file :
                        List.of("replication-service.xml", "node-directory-service.xml", "router-service.xml")) {
                    b.invoke(TestNode.deployment(file), "redeploy");
                    TestCluster.awaitServiceView("trunkline.directory", a, b);
                    pass(sender, receiver, "after the redeployment of " + file);
                }
            }
            assertThat(a.number(TestNode.STACK, "FlushRounds")).isZero();
        }
    }

    /** A node at offset 30 has its stack on the router port of a node at offset 0. */
    @Test
    @Tag("slow")
    void nodeWhoseRouterPortIsTakenStartsAndDialsTheOthers() throws Exception {
        try (var cluster = new TestCluster(RouterMeshIT.class, 2);
                var taken = new ServerSocket(cluster.node("B").port(7830), 1, InetAddress.getLoopbackAddress())) {
            TestNode a = cluster.node("A").start("--no-samples");
            TestNode b = cluster.node("B").start("--no-samples");

            assertThat(b.output()).contains("cannot listen for routers on 127.0.0.1:" + taken.getLocalPort());
            eventually().untilAsserted(() -> assertThat(a.strings(ROUTER, "Routers"))
                    .containsExactly("A", "B"));
        }
    }

    /** A message that is sent before the routers have met again is released, and is then sent again. */
    private static void pass(Sender sender, Receiver receiver, String text) throws Exception {
        var tracker = new AtomicReference<>(sender.send(Message.create(text)));
        Delivery delivery = eventually()
                .until(
                        () -> {
                            DeliveryState state = tracker.get().remoteState();
                            if (state != null && state.getType() == DeliveryState.Type.RELEASED) {
                                tracker.set(sender.send(Message.create(text)));
                            }
                            return receiver.tryReceive();
                        },
                        Objects::nonNull);
        assertThat(delivery.message().body()).isEqualTo(text);
        tracker.get().awaitAccepted(30, TimeUnit.SECONDS);
    }
}
