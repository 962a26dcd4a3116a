package io.trunkline.mux.internal.factory;

import static io.trunkline.mux.internal.factory.Site.assertCarries;
import static io.trunkline.mux.internal.factory.Site.stack;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.MuxChannel;
import java.nio.file.Path;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExposureTest {
    @TempDir
    Path folder;

    private final MBeanServer server = MBeanServerFactory.newMBeanServer();

    @Test
    void channelsAndProtocolsAreExposedOnRequestAndWhileConnected() throws Exception {
        try (Site site = new Site(server, Site.USUAL_NAME, folder.resolve("one.xml"), stack("a"))) {
            MuxChannel orders = site.connect("a", "orders");
            assertThat(site.mbeans("*:cluster=*,*")).isEmpty();

            site.set("ExposeChannels", true);
            assertThat(site.mbeans("*:cluster=*,*")).containsExactly("jgroups.mux:type=channel,cluster=\"a\"");

            site.set("ExposeProtocols", true);
            site.set("ExposeChannels", false);
            assertThat(site.mbeans("*:cluster=*,*"))
                    .map(name -> name.replace("jgroups.mux:type=protocol,cluster=\"a\",protocol=", ""))
                    .containsExactly(
                            "ConnectivityCheck", "GMS", "MERGE3", "NAKACK2", "STABLE", "TCP", "TCPPING", "UNICAST3");

            orders.close();
            assertThat(site.mbeans("*:cluster=*,*")).isEmpty();
        }
    }

    @Test
    void aSecondFactoryHasADomainOfItsOwn() throws Exception {
        try (Site first = new Site(server, Site.USUAL_NAME, folder.resolve("one.xml"), stack("a"))) {
            MuxChannel orders = first.connect("a", "orders");
            try (Site second = new Site(server, "shop:service=Channels", folder.resolve("two.xml"), stack("a"))) {
                second.connect("a", "orders");
                assertThat(second.get("Domain")).isEqualTo("shop.Channels");
                assertThat(first.mbeans("*:type=Service,*"))
                        .containsExactly(
                                "jgroups.mux:type=Service,stack=a,name=orders",
                                "shop.Channels:type=Service,stack=a,name=orders");

                second.set("Domain", "north");
                assertThat(first.mbeans("shop.Channels:*")).isEmpty();
                assertThat(first.mbeans("north:*"))
                        .containsExactly("north:type=Service,stack=a,name=orders", "north:type=Stack,name=a");
            }

            assertThat(first.mbeans("*:type=S*,*"))
                    .containsExactly("jgroups.mux:type=Service,stack=a,name=orders", "jgroups.mux:type=Stack,name=a");
            assertCarries(orders, orders, "undisturbed");
        }
    }
}
