package io.trunkline.amqp.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.messaging.spi.address.FailoverAddresses;
import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.router.Router;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailoverListTest {
    private static final String PROPERTY = "failover-server-list";

    @Test
    void aNodeAloneNamesNoList() throws Exception {
        assertThat(openProperties(List.of(), 512)).containsOnlyKeys("product");
    }

    @ParameterizedTest
    @CsvSource({"512, 3", "65535, 16"})
    void theListIsCutToItsLimitAndToTheClientsFrames(int frameBytes, int entries) throws Exception {
        List<Listener> others = IntStream.range(0, 20)
                .mapToObj(i -> new Listener("127.0.0.1", 40_000 + i, true))
                .toList();

        assertThat(openProperties(others, frameBytes).get(PROPERTY))
                .asInstanceOf(InstanceOfAssertFactories.LIST)
                .hasSize(entries)
                .first()
                .asString()
                .contains("network-host=127.0.0.1", "port=40000", "scheme=amqps");
    }

    private static Map<String, Object> openProperties(List<Listener> others, int frameBytes) throws Exception {
        var router = new Router();
        router.setLanes(1);
        router.create();
        var listener = new AmqpListener((Routing) Proxy.newProxyInstance(
                Router.class.getClassLoader(),
                new Class<?>[] {Routing.class, FailoverAddresses.class},
                (proxy, method, arguments) ->
                        method.getName().equals("otherNodes") ? others : method.invoke(router, arguments)));
        listener.setPort(0);
        listener.start();
        try (Client client = Client.create()) {
            return client.connect(
                            "127.0.0.1", listener.getBoundPort(), new ConnectionOptions().maxFrameSize(frameBytes))
                    .properties();
        } finally {
            listener.stop();
            router.destroy();
        }
    }
}
