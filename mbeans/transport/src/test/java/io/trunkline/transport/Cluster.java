package io.trunkline.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jgroups.JChannel;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Members on loopback, and what they log. There is no FD_SOCK, and heartbeats are too slow to explain any view. */
final class Cluster implements BeforeEachCallback, AfterEachCallback {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    final List<String> log = new CopyOnWriteArrayList<>();
    UnaryOperator<String> edit = UnaryOperator.identity();

    private final Map<Integer, Socket> reserved = new ConcurrentHashMap<>();
    private final List<Member> members = new CopyOnWriteArrayList<>();
    private final Handler recorder = new Handler() {
        @Override
        public void publish(LogRecord line) {
            log.add(line.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    /** Ports that refuse connections until a member takes them. They lie below those that diallers are given. */
    int[] ports(int count) throws IOException {
        int[] ports = new int[count];
        for (int found = 0; found < count; ) {
            int port = ThreadLocalRandom.current().nextInt(20_000, 30_000);
            var holder = new Socket();
            try {
                holder.bind(new InetSocketAddress(LOOPBACK, port));
                reserved.put(port, holder);
                ports[found++] = port;
            } catch (IOException taken) {
                holder.close();
            }
        }
        return ports;
    }

    void release(int port) throws IOException {
        Socket holder = reserved.remove(port);
        if (holder != null) {
            holder.close();
        }
    }

    Member create(int port, String attributes, int... seeds) throws Exception {
        String hosts =
                Arrays.stream(seeds).mapToObj(seed -> "127.0.0.1[" + seed + "]").collect(Collectors.joining(","));
        String xml = """
                <config>
                  <io.trunkline.transport.VirtualMulticast bind_addr="127.0.0.1" bind_port="%d" port_range="0"
                      diag.enabled="false" %s/>
                  <DISCARD/>
                  <io.trunkline.transport.SeedDiscovery initial_hosts="%s" timeout="300"/>
                  <MERGE3 min_interval="200" max_interval="500"/>
                  <FD_ALL3 timeout="300000" interval="60000"/>
                  <VERIFY_SUSPECT2 timeout="500"/>
                  <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="100"/>
                  <UNICAST3 xmit_interval="100"/>
                  <pbcast.STABLE desired_avg_gossip="1000" max_bytes="4M"/>
                  <pbcast.GMS join_timeout="1000" print_local_addr="false"/>
                </config>""".formatted(port, attributes, hosts);
        var member =
                new Member(new JChannel(new ByteArrayInputStream(edit.apply(xml).getBytes(UTF_8))), port);
        members.add(member);
        release(port);
        return member;
    }

    /** Starts members one after another, each a seed, and waits until all are connected to all. */
    List<Member> start(int count, String attributes) throws Exception {
        int[] ports = ports(count);
        List<Member> started = new ArrayList<>();
        for (int port : ports) {
            started.add(create(port, attributes, ports).connect());
        }
        awaitOneView(started);
        await().atMost(Member.PATIENCE).until(() -> started.stream().allMatch(one -> started.stream()
                .allMatch(other -> one == other || one.peer(other.port).connected())));
        return started;
    }

    static void awaitOneView(List<Member> group) {
        await().pollInterval(Duration.ofMillis(20)).atMost(Member.PATIENCE).untilAsserted(() -> {
            for (Member member : group) {
                assertThat(member.channel.getView().getViewId())
                        .isEqualTo(group.get(0).channel.getView().getViewId());
                assertThat(member.channel.getView().getMembers())
                        .containsExactlyInAnyOrderElementsOf(
                                group.stream().map(Member::address).toList());
            }
        });
    }

    List<String> logged(String text) {
        return log.stream().filter(line -> line.contains(text)).toList();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        Logger.getLogger("").addHandler(recorder);
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        Logger.getLogger("").removeHandler(recorder);
        for (int i = members.size() - 1; i >= 0; i--) {
            members.get(i).close();
        }
        for (Socket holder : reserved.values()) {
            holder.close();
        }
    }
}
