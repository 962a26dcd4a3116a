package io.trunkline.it.wildfly;

import static io.trunkline.it.harness.TestNode.CACHE;
import static io.trunkline.it.harness.TestNode.CHAT;
import static io.trunkline.it.harness.TestNode.COUNTER;
import static io.trunkline.it.harness.TestNode.FACTORY;
import static io.trunkline.it.harness.TestNode.ROLL_CALL;
import static io.trunkline.it.harness.TestNode.STACK;
import static io.trunkline.it.harness.TestNode.service;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.CounterLoad;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** WildFly beside a stand-alone node, both with the distribution's sample files. */
class MixedClusterIT {
    private static final List<String> SAMPLES =
            List.of("sample-cache.sar", "sample-chat.sar", "sample-counter.sar", "sample-rollcall.sar");

    /** The types of MBean whose work is WildFly's own there. */
    private static final List<String> STAND_ALONE = List.of("Node", "Management", "Logging");

    private final WildFly server = WildFly.shared();
    private final TestNode peer = server.peer();

    /** The server is shared, and would merge what the samples have saved in other tests into the peer's state. */
    @BeforeEach
    void forgetSavedStates() throws Exception {
        Path states = server.file("trunkline/data/state");
        for (String id : List.of("cache", "chat", "counter")) {
            Trunkline.command("state", "forget", id, "--dir", states);
            assertThat(Trunkline.command("state", "list", "--dir", states).out())
                    .doesNotContain(id + " ");
        }
    }

    @AfterEach
    void clear() throws Exception {
        for (String sample : SAMPLES) {
            server.cli().attempt("/deployment=" + sample + ":remove");
        }
        peer.terminate();
    }

    @Test
    void joinsUnderLoadWithExactStateAndOneFlush() throws Exception {
        peer.start();
        peer.invoke(CACHE, "put", "clé", "before");
        peer.invoke(CHAT, "say", "hello");
        eventually().untilAsserted(() -> assertThat((String[]) server.get(STACK, "ClusterView"))
                .containsExactlyInAnyOrder("A", "B"));

        var load = new CounterLoad(peer);
        long before = flushes();
        deploySamplesTogether();
        assertCaughtUp(load);
        assertThat(flushes() - before).as("flushes of a hot deployment").isOne();

        load = new CounterLoad(peer);
        server.reload();
        assertCaughtUp(load);
        assertThat(flushes()).as("flushes of a boot").isOne();

        load = new CounterLoad(peer);
        server.invoke(FACTORY, "stop");
        assertThat(server.get(TestNode.deployment("sample-counter.sar"), "State"))
                .isEqualTo("WAITING");
        TestCluster.awaitServiceView("counter", peer);
        before = server.has(STACK) ? flushes() : 0;
        server.invoke(FACTORY, "start");
        assertCaughtUp(load);
        assertThat(flushes()).as("flushes after the factory's restart").isIn(1L, before + 1);

        assertThat(ourNames(server.jmx()))
                .containsAll(ourNames(peer.jmx().server()).stream()
                        .filter(name -> !STAND_ALONE.contains(String.valueOf(name.getKeyProperty("type"))))
                        .toList());
    }

    private void deploySamplesTogether() throws Exception {
        List<String> commands = new ArrayList<>(List.of("batch"));
        SAMPLES.forEach(sample ->
                commands.add(WildFly.deploying(Trunkline.INSTALLATION.samples().resolve(sample))));
        commands.add("run-batch");
        server.cli().type(commands);
        for (String sample : SAMPLES) {
            String hash = HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-1")
                            .digest(Files.readAllBytes(peer.home().deployments().resolve(sample))));
            assertThat(server.file("data/content/" + hash.substring(0, 2) + "/" + hash.substring(2) + "/content"))
                    .as("the peer's bytes of " + sample)
                    .exists();
        }
    }

    private void assertCaughtUp(CounterLoad load) throws Exception {
        for (String id : List.of("cache", "chat", "counter")) {
            eventually().alias(id + " is ready").until(() -> (Boolean) server.get(service(id), "Ready"));
        }
        load.finish(peer);
        long exact = peer.number(COUNTER, "Value");
        eventually()
                .untilAsserted(() -> assertThat(server.get(COUNTER, "Value")).isEqualTo(exact));
        assertThat(server.invoke(CACHE, "get", "clé")).isEqualTo("before");
        assertThat((String[]) server.get(CHAT, "History")).containsExactly("B: hello");
        assertThat((String[]) server.invoke(ROLL_CALL, "call")).containsExactlyInAnyOrder("A", "B");
    }

    private long flushes() throws Exception {
        return ((Number) server.get(STACK, "FlushRounds")).longValue();
    }

    private static List<ObjectName> ourNames(MBeanServerConnection connection) throws Exception {
        List<ObjectName> names = new ArrayList<>();
        for (String domain : List.of("trunkline", "trunkline.sample", "jgroups.mux")) {
            names.addAll(connection.queryNames(new ObjectName(domain + ":*"), null));
        }
        return names;
    }
}
