package io.trunkline.router;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.router.internal.mesh.ClientPorts;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientPortsTest {
    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, 127.0.0.1, 127.0.0.1",
        "0.0.0.0, 10.0.0.1, 10.0.0.1",
        "shop.example, 10.0.0.1, shop.example",
        "::1, 10.0.0.1,",
        "localhost, 10.0.0.1,"
    })
    void aListenerIsAnnouncedByAnAddressThatOthersCanUse(String bound, String node, String announced) {
        var ports = new ClientPorts();
        Runnable close = ports.opened(bound, 5672, node);

        assertThat(ports.own().map(Listener::host)).isEqualTo(Optional.ofNullable(announced));
        close.run();
        assertThat(ports.own()).isEmpty();
    }
}
