package io.trunkline.it.infinispan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.MuxChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.infinispan.Cache;
import org.infinispan.configuration.cache.CacheMode;
import org.infinispan.configuration.parsing.ConfigurationBuilderHolder;
import org.infinispan.distribution.LocalizedCacheTopology;
import org.infinispan.manager.DefaultCacheManager;
import org.infinispan.remoting.transport.jgroups.JGroupsTransport;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.util.Util;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three nodes in this JVM, each with two cache managers on one stack. Each manager has both kinds of cache. */
@Tag("slow")
class InfinispanTest {
    private static final List<String> MANAGERS = List.of("shop", "sessions");
    private static final Map<String, CacheMode> CACHES =
            Map.of("replicated", CacheMode.REPL_SYNC, "distributed", CacheMode.DIST_SYNC);
    private static final int KEYS = 100;

    private final List<Node> nodes = new ArrayList<>();

    private static final class Node {
        final JChannelFactory factory = new JChannelFactory();
        final MBeanServer server = MBeanServerFactory.newMBeanServer();
        final Map<String, DefaultCacheManager> managers = new LinkedHashMap<>();
        JChannel shared;

        void start(String name, Path stackFile) throws Exception {
            factory.setNodeName(name);
            factory.setMultiplexerConfig(stackFile.toString());
            server.registerMBean(factory, new ObjectName("jgroups.mux:name=Multiplexer"));
            factory.create();
            factory.start();
            for (String id : MANAGERS) {
                MuxChannel channel = factory.createMultiplexerChannel("tcp", id);
                var holder = new ConfigurationBuilderHolder();
                holder.getGlobalConfigurationBuilder()
                        .transport()
                        .transport(new JGroupsTransport(channel))
                        .clusterName(id)
                        .machineId(name);
                CACHES.forEach((cache, mode) ->
                        holder.newConfigurationBuilder(cache).clustering().cacheMode(mode));
                var manager = new DefaultCacheManager(holder, true);
                managers.put(id, manager);
                CACHES.keySet().forEach(manager::getCache);
                assertThat(channel.isConnected())
                        .as("Infinispan uses the MuxChannel")
                        .isTrue();
                shared = channel.getProtocolStack().getChannel();
            }
        }

        long messagesReceived(String id) throws Exception {
            return (Long) server.getAttribute(
                    new ObjectName("jgroups.mux:type=Service,stack=tcp,name=" + id), "MessagesReceived");
        }
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** The founder waits for no one, and no failure detector can run out on a busy machine. */
    private void startNodes(Path folder) throws Exception {
        List<Integer> ports = new ArrayList<>();
        for (String name : List.of("A", "B", "C")) {
            int port = freePort();
            ports.add(port);
            String seeds = ports.stream().map(it -> "127.0.0.1[" + it + "]").collect(joining(","));
            Path file = Files.writeString(
                    folder.resolve(name + ".xml"), """
                    <protocol_stacks><stack name="tcp"><config>
                      <TCP bind_addr="127.0.0.1" bind_port="%d" port_range="0" tcp_nodelay="true"/>
                      <TCPPING port_range="0" initial_hosts="%s"/>
                      <MERGE3/>
                      <FD_ALL3 timeout="300s" interval="60s"/>
                      <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="100"/>
                      <UNICAST3 xmit_interval="100"/>
                      <pbcast.STABLE/>
                      <pbcast.GMS join_timeout="%s" leave_timeout="500" print_local_addr="false"/>
                      <FRAG2/>
                    </config></stack></protocol_stacks>
                    """.formatted(port, seeds, nodes.isEmpty() ? "10" : "20s"));
            var node = new Node();
            nodes.add(node);
            node.start(name, file);
        }
    }

    @AfterEach
    void stopNodes() {
        for (Node node : nodes) {
            node.managers.values().forEach(DefaultCacheManager::stop);
            node.factory.close();
        }
    }

    @Test
    void cachesRunOnMuxChannelsAndSurviveTheLossOfTheirCoordinator(@TempDir Path folder) throws Exception {
        startNodes(folder);
        awaitBalance(nodes);
        long receivedBefore = nodes.get(2).messagesReceived("shop");
        write(nodes.get(0), "first");
        read(nodes, "first");
        assertThat(nodes.get(2).messagesReceived("shop")).isGreaterThanOrEqualTo(receivedBefore + KEYS);
        assertThat(nodes.get(2).messagesReceived("sessions")).isGreaterThanOrEqualTo(KEYS);
        assertCopies(nodes, "replicated", 3);
        assertCopies(nodes, "distributed", 2);

        List<Node> survivors = nodes.subList(1, 3);
        Address lost = nodes.get(0).shared.getAddress();
        Util.shutdown(nodes.get(0).shared);
        for (Node node : survivors) {
            node.shared.stack().<GMS>findProtocol(GMS.class).up(new Event(Event.SUSPECT, List.of(lost)));
        }
        awaitBalance(survivors);
        read(survivors, "first");
        write(nodes.get(1), "second");
        read(survivors, "second");
        assertCopies(survivors, "distributed", 2);
    }

    private static void awaitBalance(List<Node> members) {
        await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
            for (Node node : members) {
                forEachCache(node, (id, cache) -> {
                    LocalizedCacheTopology topology =
                            cache.getAdvancedCache().getDistributionManager().getCacheTopology();
                    assertThat(topology.getCurrentCH().getMembers()).hasSameSizeAs(members);
                    assertThat(topology.getPendingCH()).isNull();
                });
            }
        });
    }

    /** The managers have caches and keys of the same names, so a value shows whose it is. */
    private static void write(Node node, String value) {
        forEachCache(node, (id, cache) -> {
            for (int key = 0; key < KEYS; key++) {
                cache.put(key, id + value + key);
            }
        });
    }

    private static void read(List<Node> members, String value) {
        for (Node node : members) {
            forEachCache(node, (id, cache) -> {
                for (int key = 0; key < KEYS; key++) {
                    assertThat(cache.get(key)).isEqualTo(id + value + key);
                }
            });
        }
    }

    private static void assertCopies(List<Node> members, String cache, int copies) {
        for (String id : MANAGERS) {
            assertThat(members.stream()
                            .mapToInt(it -> it.managers
                                    .get(id)
                                    .getCache(cache)
                                    .getAdvancedCache()
                                    .getDataContainer()
                                    .size())
                            .sum())
                    .isEqualTo(copies * KEYS);
        }
    }

    private static void forEachCache(Node node, BiConsumer<String, Cache<Integer, String>> action) {
        node.managers.forEach(
                (id, manager) -> CACHES.keySet().forEach(name -> action.accept(id, manager.getCache(name))));
    }
}
