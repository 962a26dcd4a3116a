package io.trunkline.it;

import static io.trunkline.it.harness.Sars.app;
import static io.trunkline.it.harness.TestCluster.awaitClusterView;
import static io.trunkline.it.harness.TestCluster.awaitServiceView;
import static io.trunkline.it.harness.TestNode.CACHE;
import static io.trunkline.it.harness.TestNode.CHAT;
import static io.trunkline.it.harness.TestNode.FACTORY;
import static io.trunkline.it.harness.TestNode.ROLL_CALL;
import static io.trunkline.it.harness.TestNode.STACK;
import static io.trunkline.it.harness.TestNode.deployment;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.CallbackLog;
import io.trunkline.it.harness.CounterLoad;
import io.trunkline.it.harness.MemberEvents;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** One of three nodes is changed while it runs, and the other two keep writing. */
@Tag("slow")
class RedeployIT {
    private static final String DESCRIPTOR = "multiplexer-service.xml";

    @AutoClose
    private static TestCluster cluster;

    private static TestNode a;
    private static TestNode b;
    private static TestNode c;
    private static int changes;

    @BeforeAll
    static void startThreeNodes() throws Exception {
        cluster = new TestCluster(RedeployIT.class, 3);
        a = cluster.node("A").start();
        b = cluster.node("B").start();
        c = cluster.node("C").start();
        awaitServiceView("counter", a, b, c);
    }

    @Test
    void deployingTheFactoryAgainBringsAllSamplesBackInOneFlush() throws Throwable {
        Path descriptor = Trunkline.CHECKOUT.resolve("deployments").resolve(DESCRIPTOR);
        changeUnderLoad(() -> c.command("deploy", descriptor).assertSucceeded());
        assertThat(c.number(STACK, "FlushRounds")).isOne();
    }

    @Test
    void savingTheFactorysDescriptorDoesTheSame() throws Throwable {
        Path descriptor = c.home().deployments().resolve(DESCRIPTOR);
        String edited = Files.readString(descriptor)
                .replace("</mbean>", "<attribute name='TransferTimeoutMillis'>45000</attribute></mbean>");
        changeUnderLoad(() -> {
            Files.writeString(descriptor, edited);
            eventually().until(() -> c.number(FACTORY, "TransferTimeoutMillis") == 45_000);
        });
        assertThat(c.number(STACK, "FlushRounds")).isOne();
    }

    @Test
    void stoppingTheFactoryOverJmxTakesItsDependentsAlong() throws Throwable {
        changeUnderLoad(() -> {
            c.invoke(FACTORY, "stop");
            awaitClusterView(a, b);
            assertThat(c.get(deployment("sample-cache.sar"), "State")).isNotEqualTo("STARTED");
            c.invoke(FACTORY, "start");
        });
    }

    @Test
    void changedStackWaitsForItsRestart() throws Throwable {
        c.editStacks(
                xml -> xml.replace("trunkline.failure.interval:", "edited:").replace("${edited:2s}", "1500"));
        c.command("reload").assertSucceeded();
        assertThat(c.strings(FACTORY, "PendingRestart")).containsExactly("tcp");

        changeUnderLoad(() -> c.invoke(FACTORY, "restartStack", "tcp"));

        assertThat(c.strings(FACTORY, "PendingRestart")).isEmpty();
    }

    @Test
    void restartOfTheStackTellsAServiceBeforeTheOthersGoOnWithoutIt() throws Throwable {
        String log = app("log");
        c.deploy(Sars.of("log", CallbackLog.class));
        a.deploy(Sars.of("log", CallbackLog.class));
        awaitServiceView("log", c, a);

        changeUnderLoad(() -> c.invoke(FACTORY, "restartStack", "tcp"));

        eventually().untilAsserted(() -> {
            assertThat(c.strings(log, "Callbacks")).containsSubsequence("view of 2", "suspended", "resumed");
            assertThat(a.strings(log, "Callbacks")).containsSubsequence("view of 2", "view of 1", "view of 2");
        });
        assertThat((Long) c.invoke(log, "millisOf", "suspended"))
                .isLessThanOrEqualTo((Long) a.invoke(log, "millisOf", "view of 1"));
        a.undeploy("log.sar");
        c.undeploy("log.sar");
    }

    @Test
    void undeployingASampleChangesItsServiceViewAndNotTheClusterView() throws Exception {
        List<String> members = a.strings(STACK, "ClusterView");
        var events = new MemberEvents(a);

        c.command("undeploy", "sample-chat.sar").assertSucceeded();
        awaitServiceView("chat", a, b);
        awaitServiceView("cache", a, b, c);
        assertThat(a.strings(STACK, "ClusterView")).isEqualTo(members);

        a.invoke(CHAT, "say", "while C was away");
        c.deploySample("sample-chat.sar");
        eventually().untilAsserted(() -> assertThat(c.strings(CHAT, "History")).contains("A: while C was away"));
        assertThat(events.all()).isSubsetOf("C ready");
    }

    /** Asserts that the change takes C out of the group and back in, after which it has everything. */
    private static void changeUnderLoad(Executable change) throws Throwable {
        String text = "change " + ++changes;
        a.invoke(CACHE, "put", text, "kept");
        b.invoke(CHAT, "say", text);
        var events = new MemberEvents(a);
        var load = new CounterLoad(a, b);

        change.execute();

        events.await("C planned-shutdown", "C joined", "C ready");
        c.awaitReady("cache", "chat", "counter", "rollcall");
        load.finish(a, b, c);
        assertThat(c.invoke(CACHE, "get", text)).isEqualTo("kept");
        assertThat(c.number(CACHE, "Size")).isEqualTo(changes);
        assertThat(c.strings(CHAT, "History")).contains("B: " + text).isEqualTo(a.strings(CHAT, "History"));
        assertThat((String[]) c.invoke(ROLL_CALL, "call")).containsExactly("A", "B", "C");
        assertThat(c.output()).doesNotContain("FAILED");
    }
}
