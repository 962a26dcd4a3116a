package io.trunkline.mux.internal.factory;

import static io.trunkline.mux.internal.factory.Site.assertCarries;
import static io.trunkline.mux.internal.factory.Site.freePort;
import static io.trunkline.mux.internal.factory.Site.stack;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.trunkline.mux.MuxChannel;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jgroups.Address;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changes the stack file of a factory whose service "orders" is connected on stack "a". */
class ReloadTest {
    private static final String STACKS = "jgroups.mux:type=Stack,*";

    @TempDir
    Path folder;

    private final MBeanServer server = MBeanServerFactory.newMBeanServer();
    private int port;
    private String a;
    private Site site;
    private MuxChannel orders;

    @BeforeEach
    void connect() throws Exception {
        port = freePort();
        a = stack("a", port, port);
        site = new Site(server, Site.USUAL_NAME, folder.resolve("one.xml"), a);
        orders = site.connect("a", "orders");
    }

    @AfterEach
    void close() throws Exception {
        site.close();
    }

    private Object running(String protocol, String attribute) throws Exception {
        site.set("ExposeProtocols", true);
        return server.getAttribute(
                new ObjectName("jgroups.mux:type=protocol,cluster=\"a\",protocol=" + protocol), attribute);
    }

    private void assertUsable(String stack) throws Exception {
        assertThat(site.mbeans(STACKS)).contains("jgroups.mux:type=Stack,name=" + stack);
        MuxChannel chat = site.connect(stack, "chat");
        assertCarries(chat, chat, "hello");
    }

    @Test
    void configReturnsTheDiffAndANewStackIsUsableAtOnce() throws Exception {
        site.save(a, stack("b"));

        assertThat(site.call("config")).isEqualTo("stack 'b' added");
        assertThat(site.list("StackNames")).containsExactly("a", "b");
        assertThat(site.list("PendingRestart")).isEmpty();
        assertUsable("b");
    }

    @Test
    void settingTheLocationReadsThatFile() throws Exception {
        Path other = Files.writeString(folder.resolve("other.xml"), Site.document(a, stack("b")));

        site.set("MultiplexerConfig", other.toString());

        assertThat(site.get("MultiplexerConfig")).isEqualTo(other.toString());
        assertUsable("b");
        assertCarries(orders, orders, "undisturbed");
    }

    @Test
    void savingTheFileAddsAndRemovesStacksWithTheirMBeans() throws Exception {
        site.call("start");

        site.save(a, stack("b"), stack("c"));
        await().until(() -> site.mbeans(STACKS).size() == 3);
        assertUsable("b");

        site.save(a);
        await().until(() -> !site.mbeans(STACKS).contains("jgroups.mux:type=Stack,name=c"));
        assertThat(site.list("PendingRestart")).containsExactly("b");
    }

    @Test
    void aBadFileChangesNothingAndItsErrorNeedsNoneOfOurClasses() throws Exception {
        Object before = site.call("dumpConfiguration");
        String problem = site.file + ":11: TCP has no attribute 'bind_prot'; did you mean 'bind_port'?";
        site.save(a.replace("200ms", "900ms"), stack("b").replace("bind_port", "bind_prot"));

        assertThatThrownBy(() -> site.call("config"))
                .cause()
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasNoCause()
                .hasMessage(problem);
        assertThat(site.get("ConfigurationProblem")).isEqualTo(problem);
        assertThat(site.call("dumpConfiguration")).isEqualTo(before);
        assertThat(running("GMS", "join_timeout")).isEqualTo(200L);
        assertCarries(orders, orders, "undisturbed");

        site.save(a);
        assertThat(site.call("config")).isEqualTo("No changes");
        assertThat(site.get("ConfigurationProblem")).isEqualTo("");
    }

    @Test
    void aBadLocationIsNotKept() throws Exception {
        assertThatThrownBy(() ->
                        site.set("MultiplexerConfig", folder.resolve("none.xml").toString()))
                .cause()
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasMessageEndingWith("none.xml: no such file or resource");

        assertThat(site.get("MultiplexerConfig")).isEqualTo(site.file.toString());
        assertThat(site.get("ConfigurationProblem")).asString().contains("none.xml");
        assertThat(site.list("StackNames")).containsExactly("a");
    }

    @Test
    void aBadSaveShowsInTheAttributeUntilItIsMended() throws Exception {
        site.call("start");

        site.save(a.replace("UNICAST3", "UNICAST33"));
        await().until(() -> site.get("ConfigurationProblem").toString().contains("did you mean 'UNICAST3'"));
        assertCarries(orders, orders, "undisturbed");

        site.save(a);
        await().until(() -> site.get("ConfigurationProblem").equals(""));
    }

    @Test
    void aLiveAttributeReachesTheRunningProtocol() throws Exception {
        Address address = orders.getAddress();
        site.save(a.replace("200ms", "900ms"));

        assertThat(site.call("config")).asString().endsWith("join_timeout: 200 -> 900 (applied live)");
        assertThat(running("GMS", "join_timeout")).isEqualTo(900L);
        assertThat(site.list("PendingRestart")).isEmpty();
        assertThat(orders.getAddress()).isEqualTo(address);
    }

    @Test
    void aRestartTouchesOnlyTheServicesOfItsStack() throws Exception {
        String b = stack("b");
        site.save(a, b);
        site.call("config");
        MuxChannel chat = site.connect("b", "chat");
        MuxChannel idle = site.factory.createMultiplexerChannel("a", "idle");
        Address ordersBefore = orders.getAddress();
        Address chatBefore = chat.getAddress();
        int newPort = freePort();
        site.save(stack("a", newPort, newPort), b);

        assertThat(site.call("config")).asString().endsWith("Pending restart: a; call restartStack");
        assertThat(site.list("PendingRestart")).containsExactly("a");
        assertThat(running("TCP", "bind_port")).isEqualTo(port);
        assertCarries(orders, orders, "before");

        site.restart("a");

        assertThat(site.list("PendingRestart")).isEmpty();
        assertThat(running("TCP", "bind_port")).isEqualTo(newPort);
        assertThat(orders.getAddress()).isNotEqualTo(ordersBefore);
        assertThat(chat.getAddress()).isEqualTo(chatBefore);
        assertThat(idle.isConnected()).isFalse();
        assertCarries(orders, orders, "after");
    }

    @Test
    void aRestartedServiceRejoinsItsPeers() throws Exception {
        String joining = stack("a", freePort(), port);
        try (Site peer = new Site(server, "peer:name=Channels", folder.resolve("two.xml"), joining)) {
            MuxChannel remote = peer.connect("a", "orders");
            peer.save(joining.replace("<pbcast.STABLE/>", "<pbcast.STABLE/><FRAG2/>"));
            peer.call("config");

            peer.restart("a");

            await().untilAsserted(() -> assertThat(orders.getView().getMembers())
                    .containsExactlyInAnyOrder(orders.getAddress(), remote.getAddress()));
            assertCarries(orders, remote, "welcome back");
        }
    }

    @Test
    void aRestartThatCannotStartIsTakenBack() throws Exception {
        MuxChannel chat = site.connect("a", "chat");
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            site.save(stack("a", taken.getLocalPort(), port));
            site.call("config");

            assertThatThrownBy(() -> site.restart("a"))
                    .cause()
                    .hasNoCause()
                    .hasMessageContaining("port " + taken.getLocalPort())
                    .hasMessageEndingWith("Its services are back on the configuration that they had");
            assertThat(running("TCP", "bind_port")).isEqualTo(port);
            assertThat(site.list("PendingRestart")).containsExactly("a");
            assertCarries(orders, orders, "still here");
            assertCarries(chat, chat, "so am I");
        }

        site.restart("a");
        assertThat(site.list("PendingRestart")).isEmpty();
    }

    @Test
    void aRemovedStackRunsUntilItsLastServiceCloses() throws Exception {
        site.save(stack("b"));
        site.call("config");

        assertThatThrownBy(() -> site.restart("a")).cause().hasMessageEndingWith("its stacks are b");
        assertThatThrownBy(() -> site.connect("a", "late")).hasMessageContaining("there is no stack 'a'");
        assertCarries(orders, orders, "undisturbed");

        orders.close();
        assertThat(site.list("PendingRestart")).isEmpty();
        assertThat(site.mbeans(STACKS)).containsExactly("jgroups.mux:type=Stack,name=b");
    }

    @Test
    void aFactoryThatIsCreatedAgainReadsItsFileAgain() throws Exception {
        site.call("destroy");
        assertThat(orders.isClosed()).isTrue();

        site.save("<stack name='b'/>");
        assertThatThrownBy(() -> site.call("create")).cause().hasMessageContaining("must begin with a transport");
        assertThat(site.get("ConfigurationProblem")).asString().contains("must begin with a transport");

        site.save(stack("b"));
        site.call("create");
        assertThat(site.get("ConfigurationProblem")).isEqualTo("");
        assertUsable("b");
    }
}
