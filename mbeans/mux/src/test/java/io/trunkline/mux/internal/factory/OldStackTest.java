package io.trunkline.mux.internal.factory;

import static io.trunkline.mux.internal.factory.Site.assertCarries;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.mux.MuxChannel;
import java.nio.file.Path;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The multiplexer runs on translated stacks, with the protocols that they keep and ours lack. */
class OldStackTest {
    private static final String STACK = """
            <stack name="old"><config>
              <%s start_port="%d" port_range="0" loopback="false" enable_bundling="true" max_bundle_timeout="25"
                  discard_incompatible_packets="true" up_thread="false" thread_pool.rejection_policy="Discard"/>
              <TCPPING initial_hosts="127.0.0.1[%d]" port_range="0" num_initial_members="2"/>
              <FD_SOCK/> <FD timeout="5000" max_tries="3" shun="true"/> <BARRIER/>
              <pbcast.NAKACK retransmit_timeout="100,200" use_mcast_xmit="false"/> <UNICAST timeout="100,200"/>
              <pbcast.STABLE stability_delay="500"/> <pbcast.GMS join_timeout="200" view_bundling="true"/>
              <FC max_credits="1M"/> <%s/> <FRAG2 frag_size="30000"/> <pbcast.STATE_TRANSFER/> <pbcast.FLUSH/>
            </config></stack>
            """;

    @ParameterizedTest
    @CsvSource({"TCP, COUNTER", "TCP_NIO, COMPRESS"})
    void twoMembersShareAService(String transport, String extra, @TempDir Path folder) throws Exception {
        MBeanServer server = MBeanServerFactory.newMBeanServer();
        int seed = Site.freePort();
        String first = STACK.formatted(transport, seed, seed, extra);
        String second = STACK.formatted(transport, Site.freePort(), seed, extra);
        try (Site one = new Site(server, "one:name=Channels", folder.resolve("one.xml"), first);
                Site two = new Site(server, "two:name=Channels", folder.resolve("two.xml"), second)) {
            MuxChannel here = one.connect("old", "orders");
            MuxChannel there = two.connect("old", "orders");
            await().untilAsserted(() -> assertThat(there.getView().getMembers()).hasSize(2));

            assertCarries(there, here, "more than one fragment ".repeat(10_000));
        }
    }
}
