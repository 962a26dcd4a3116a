package io.trunkline.it.tls;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.internal.config.StackFiles;
import io.trunkline.mux.spi.StackTls;
import io.trunkline.security.spi.tls.NodeTls;
import io.trunkline.transport.SeedDiscovery;
import io.trunkline.transport.VirtualMulticast;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jgroups.BytesMessage;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.stack.IpAddress;
import org.jgroups.stack.Protocol;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stacks whose files know nothing of TLS, on a node that has a certificate. */
class StackTlsTest {
    private static final int FIRST_PORT = 19_000;

    @TempDir
    Path temp;

    private final Deque<JChannel> channels = new ArrayDeque<>();

    @AfterEach
    void close() {
        StackTls.require(Optional.empty());
        channels.forEach(JChannel::close);
    }

    private JChannel open(Optional<NodeTls> tls, String protocols) throws Exception {
        Path file = Files.writeString(temp.resolve("stacks.xml"), """
                <protocol_stacks><stack name="s"><config>%s
                <pbcast.NAKACK2 use_mcast_xmit="false"/><UNICAST3/><pbcast.STABLE/>
                <pbcast.GMS join_timeout="200" print_local_addr="false"/>
                </config></stack></protocol_stacks>""".formatted(protocols));
        StackTls.require(tls.map(
                node -> new StackTls<>(VirtualMulticast.class, SeedDiscovery.class, it -> it.useTls(node::context))));
        channels.push(StackFiles.load(file.toString(), getClass().getClassLoader())
                .stacks()
                .get("s")
                .newChannel(0));
        return channels.getFirst();
    }

    /** The first one is the seed of all. Each takes a free port of a range. */
    private JChannel join(Optional<NodeTls> tls) throws Exception {
        int seed = channels.isEmpty()
                ? FIRST_PORT
                : ((IpAddress) transport(channels.getLast()).localPhysicalAddress()).getPort();
        return open(tls, """
                <io.trunkline.transport.VirtualMulticast bind_addr="127.0.0.1" bind_port="%d" port_range="900"/>
                <io.trunkline.transport.SeedDiscovery initial_hosts="127.0.0.1[%d]" timeout="%d"/>
                <MERGE3 min_interval="50" max_interval="100"/>""".formatted(FIRST_PORT, seed, channels.size() == 1 ? 20_000 : 1))
                .connect("s");
    }

    private static VirtualMulticast transport(JChannel channel) {
        return (VirtualMulticast) channel.getProtocolStack().getTransport();
    }

    private Optional<NodeTls> from(String authority) throws Exception {
        return Optional.of(Issued.by(temp.resolve(authority), "n" + channels.size()));
    }

    @Test
    void membersOfOneAuthorityExchangeMessagesAndOthersAreToldWhyNot() throws Exception {
        JChannel first = join(from("ca"));
        JChannel second = join(from("ca"));
        // A join that times out ends in a merge, and what is sent before that never reaches the other side.
        eventually().until(() -> first.getView().size() == 2 && second.getView().size() == 2);
        List<byte[]> received = new CopyOnWriteArrayList<>();
        second.setReceiver(new Receiver() {
            @Override
            public void receive(Message message) {
                received.add(Arrays.copyOfRange(
                        message.getArray(), message.getOffset(), message.getOffset() + message.getLength()));
            }
        });
        var random = new Random(1);
        List<byte[]> sent = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            sent.add(new byte[i == 100 ? 1 << 20 : 1 + random.nextInt(5_000)]);
            random.nextBytes(sent.get(i));
            first.send(new BytesMessage(null, sent.get(i)));
        }
        eventually().until(() -> received.size() == sent.size());
        assertThat(received.toArray()).isEqualTo(sent.toArray());

        awaitRefusal(join(Optional.empty()), "this node has no certificate");
        awaitRefusal(join(from("other")), "from an authority that is not trusted");
        // One that trusts the cluster is still not trusted by it.
        Path trusting = Issued.files(temp.resolve("other"), "trusting");
        Files.writeString(
                trusting.resolve("ca.pem"),
                Files.readString(temp.resolve("other/ca.pem")) + Files.readString(temp.resolve("ca/ca.pem")));
        awaitRefusal(join(NodeTls.load(trusting)), "it refused this node's certificate");
        assertThat(first.getView().size()).isEqualTo(2);
    }

    private static void awaitRefusal(JChannel stranger, String reason) {
        eventually().untilAsserted(() -> assertThat(transport(stranger).peers())
                .anyMatch(peer -> peer.lastFailure().contains(reason)));
        assertThat(stranger.getView().size()).isOne();
        stranger.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<UDP bind_addr='127.0.0.1' bind_port='7821' ip_ttl='0' diag.enabled='true'/><PING/><FD_SOCK2/>",
                "<TCP bind_addr='127.0.0.1' bind_port='7821' tcp_nodelay='true'/><MPING mcast_port='7601'/><FD_SOCK/>"
            })
    void nothingWithAPlainPortIsLeft(String protocols) throws Exception {
        JChannel channel = open(from("ca"), protocols);
        assertThat(channel.getProtocolStack().getProtocols())
                .extracting(Protocol::getName)
                .contains("SeedDiscovery")
                .doesNotContain("PING", "MPING", "FD_SOCK", "FD_SOCK2");
        assertThat(transport(channel).isTlsInUse()).isTrue();
        assertThat(transport(channel).getBindPort()).isEqualTo(7821);
        assertThat(transport(channel).getDiagnosticsHandler().isEnabled()).isFalse();
    }

    @Test
    void aTransportThatCannotUseTlsIsRefused() {
        assertThatThrownBy(() -> open(from("ca"), "<TUNNEL gossip_router_hosts='127.0.0.1[1]'/><PING/>"))
                .hasMessageContaining("TUNNEL of stack 's' cannot use TLS");
        assertThatThrownBy(() -> open(from("ca"), "<UDP bind_addr='127.0.0.1'/><PING/><STOMP/>"))
                .hasMessageContaining("STOMP of stack 's' cannot use TLS");
    }
}
