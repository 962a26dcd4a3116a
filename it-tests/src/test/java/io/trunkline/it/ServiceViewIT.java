package io.trunkline.it;

import static io.trunkline.it.harness.Sars.app;
import static io.trunkline.it.harness.TestCluster.awaitClusterView;
import static io.trunkline.it.harness.TestCluster.awaitServiceView;
import static io.trunkline.it.harness.Trunkline.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.it.apps.Caller;
import io.trunkline.it.apps.Courier;
import io.trunkline.it.apps.Echo;
import io.trunkline.it.apps.Holder;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Services that run on only some members of one four-node cluster. Each test has service ids of its own. */
@Tag("slow")
class ServiceViewIT {
    private static final ExecutorService BACKGROUND = Executors.newCachedThreadPool();

    private static TestCluster cluster;
    private static TestNode a;
    private static TestNode b;
    private static TestNode c;
    private static TestNode d;

    @BeforeAll
    static void startFourNodes() throws Exception {
        cluster = new TestCluster(ServiceViewIT.class, 4);
        for (TestNode node : cluster.nodes()) {
            node.start("--no-samples").deploy(Sars.of("member", Caller.class));
        }
        a = cluster.node("A");
        b = cluster.node("B");
        c = cluster.node("C");
        d = cluster.node("D");
        awaitClusterView(a, b, c, d);
    }

    @AfterAll
    static void stopNodes() throws Exception {
        BACKGROUND.shutdownNow();
        cluster.close();
    }

    @Test
    void groupCallWaitsOnlyForTheServicesHosts() throws Exception {
        a.deploySample("sample-rollcall.sar");
        c.deploySample("sample-rollcall.sar");
        a.deploy(Sars.of("pair", Caller.class));
        c.deploy(Sars.of("pair", Caller.class));
        awaitServiceView("rollcall", a, c);
        awaitServiceView("pair", a, c);
        assertThat((String[]) c.invoke(TestNode.ROLL_CALL, "call")).containsExactly("A", "C");

        b.freeze();
        d.freeze();
        try {
            // This call has no timeout, and B and D are still members when it returns.
            assertThat((String[]) a.invoke(app("pair"), "callAll")).containsExactlyInAnyOrder("A", "C");
            assertThat(a.strings(TestNode.STACK, "ClusterView")).containsExactly("A", "B", "C", "D");
        } finally {
            b.thaw();
            d.thaw();
        }
    }

    @Test
    void groupCallStopsWaitingForAHostThatUndeploys() throws Exception {
        a.deploy(Sars.of("leaving", Caller.class));
        b.deploy(Sars.of("leaving", Caller.class, Map.of("Silent", true)));
        awaitServiceView("leaving", a, b);

        Future<Object> call = BACKGROUND.submit(() -> a.invoke(app("leaving"), "callAll"));
        eventually().until(() -> b.number(app("leaving"), "CallsReceived") == 1);
        assertThat(call).isNotDone();
        b.undeploy("leaving.sar");

        assertThat((String[]) call.get(60, SECONDS)).containsExactly("A");
        assertThat(a.strings(TestNode.STACK, "ClusterView")).containsExactly("A", "B", "C", "D");
    }

    @Test
    void servicesStartedInDifferentOrdersEachGetTheirOwnState() throws Exception {
        // The first host of each service keeps the text it was deployed with, and later ones must take that over.
        for (String step : "Ax By Cz Cx Ay Dz Bx Cy Dy".split(" ")) {
            TestNode node = cluster.node(step);
            String id = step.substring(1);
            node.deploy(Sars.of(id, Holder.class, Map.of("Text", id + " from " + node)));
            node.awaitReady(id);
        }
        assertText("x", "x from A", a, b, c);
        assertText("y", "y from B", a, b, c, d);
        assertText("z", "z from C", c, d);
    }

    @Test
    void receiversThatAnswerFromTheirCallbackSurviveAFlood() throws Exception {
        int questions = 20_000;
        List<TestNode> hosts = List.of(a, b, c);
        for (TestNode node : hosts) {
            node.deploy(Sars.of("echo", Echo.class));
        }
        awaitServiceView("echo", a, b, c);

        List<Future<Object>> floods = new ArrayList<>();
        hosts.forEach(node -> floods.add(BACKGROUND.submit(() -> node.invoke(app("echo"), "flood", questions))));
        for (Future<Object> flood : floods) {
            flood.get(120, SECONDS);
        }

        long all = (long) questions * hosts.size() * hosts.size();
        eventually().untilAsserted(() -> {
            assertThat(sum(hosts, "Questions")).isEqualTo(all);
            assertThat(sum(hosts, "Answers")).isPositive().isEqualTo(all - sum(hosts, "Refused"));
        });
        System.out.printf("Answers refused for want of overdraft: %d of %d%n", sum(hosts, "Refused"), all);
    }

    @Test
    void onlyTheJdksValueClassesAreDeserialized() throws Exception {
        a.deploy(Sars.of("courier", Courier.class));
        b.deploy(Sars.of("courier", Courier.class));
        awaitServiceView("courier", a, b);

        assertThatThrownBy(() -> a.invoke(app("courier"), "sendUrl")).hasStackTraceContaining("java.net.URL");
        a.invoke(app("courier"), "sendFileThenList");

        eventually().until(() -> b.strings(app("courier"), "Received").size() == 2);
        assertThat(b.strings(app("courier"), "Received")).containsExactly("java.io.File", "java.util.ArrayList");
        assertThat(b.number(TestNode.service("courier"), "CallbackFailures")).isZero();
    }

    private static long sum(List<TestNode> nodes, String attribute) throws Exception {
        long sum = 0;
        for (TestNode node : nodes) {
            sum += node.number(app("echo"), attribute);
        }
        return sum;
    }

    private static void assertText(String id, String text, TestNode... hosts) throws Exception {
        awaitServiceView(id, hosts);
        for (TestNode host : hosts) {
            assertThat(host.get(app(id), "Text")).as("%s on %s", id, host).isEqualTo(text);
        }
    }
}
