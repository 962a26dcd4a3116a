package io.trunkline.cli.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.Broker;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.router.Router;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServer;
import javax.management.MBeanServerConnection;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RemoteStoresTest {
    /** The broker's {@code StoreAdminTest} shows that one such request is one trip to the leader. */
    @ParameterizedTest
    @EnumSource
    void showAsksTheStoreOnce(Kind kind, @TempDir Path data) throws Exception {
        var router = new Router();
        var broker = new Broker(router);
        var brokerName = new ObjectName(Broker.NAME);
        MBeanServer server = MBeanServerFactory.newMBeanServer();
        List<String> requests = new ArrayList<>();
        var recording = (MBeanServerConnection) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {MBeanServerConnection.class},
                (proxy, method, arguments) -> {
                    if (!brokerName.equals(arguments[0])) {
                        requests.add(method.getName());
                    }
                    return method.invoke(server, arguments);
                });
        router.create();
        try {
            server.registerMBean(broker, brokerName);
            broker.setDataDirectory(data.toString());
            broker.create();
            var stores = new RemoteStores(new NodeClient(() -> {}, recording), kind);
            stores.create("orders", Map.of("capacity", "5"));
            requests.clear();

            Map<String, Object> shown = stores.show("orders");

            assertThat(requests).containsExactly("getAttributes");
            assertThat(shown).containsEntry("capacity", 5L).containsEntry("depth", 0L);
            assertThat(shown.get("diagnosis")).asString().contains("No consumer");
            assertThat(shown.containsKey("subscriptionDetails")).isEqualTo(kind == Kind.CHANNEL);
        } finally {
            broker.destroy();
            router.destroy();
        }
    }

    @Test
    void aChannelsSubscriptionsAreShownInOrderWithTheColumnsOfTheListing() {
        List<Map<String, Object>> rows = RemoteSubscriptions.arranged(List.of(
                Map.of("backlog", 1L, "clientId", "shop", "name", "b", "noLocal", true),
                Map.of("backlog", 2L, "clientId", "shop", "name", "a", "noLocal", true)));

        assertThat(rows).extracting(row -> row.get("backlog")).containsExactly(2L, 1L);
        assertThat(rows.get(0).keySet())
                .containsExactly(
                        "channel", "name", "clientId", "durable", "shared", "consumers", "backlog", "selector");
    }
}
