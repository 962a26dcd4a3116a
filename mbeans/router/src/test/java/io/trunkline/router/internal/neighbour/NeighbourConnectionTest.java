package io.trunkline.router.internal.neighbour;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.FlushQueue;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RecordType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One connection with nothing above it but sessions that note what they hear. */
class NeighbourConnectionTest implements RouterTransport.Wire {
    private final List<String> heard = new ArrayList<>();
    private final LinkState linkState = new LinkState("A", 1, 1 << 20, (router, key, advert) -> {});
    private final NeighbourConnections connections = new NeighbourConnections(
            "A",
            linkState,
            (group, action) -> action.run(),
            new FlushQueue(),
            new BatchMemory(new MemoryBudget(1 << 20)),
            () -> 0,
            () -> 1);
    private boolean closed;

    private RouterTransport.Terminal accept() {
        for (var protocol :
                List.of(RecordType.Protocol.STORE_NAMES, RecordType.Protocol.MESSAGES, RecordType.Protocol.LINKS)) {
            connections.register(protocol, connection -> session(protocol, connection.router()));
        }
        RouterTransport.Terminal terminal = connections.accept();
        terminal.opened(this);
        return terminal;
    }

    private ProtocolSession session(RecordType.Protocol protocol, String router) {
        heard.add(protocol + " opened to " + router);
        return new ProtocolSession() {
            @Override
            public void read(RecordType type, RecordDecoder in) {
                heard.add(protocol + " read " + type);
            }

            @Override
            public void lost(String reason) {
                assertThat(connections.to(router)).isNull();
                heard.add(protocol + " lost");
            }
        };
    }

    @Test
    void eachProtocolHearsOfTheStartItsOwnRecordsAndTheEnd() {
        RouterTransport.Terminal terminal = accept();
        var out = new RecordEncoder();
        out.begin(RecordType.HELLO)
                .text("trunkline-router")
                .number(3)
                .number(3)
                .text("B")
                .number(1);
        List.of(RecordType.JOIN, RecordType.PING, RecordType.LINK_FRAME, RecordType.FREED)
                .forEach(out::begin);

        terminal.received(out.take());
        terminal.closed("the socket has closed");

        assertThat(heard)
                .containsExactly(
                        "MESSAGES opened to B",
                        "LINKS opened to B",
                        "STORE_NAMES opened to B",
                        "STORE_NAMES read JOIN",
                        "LINKS read LINK_FRAME",
                        "MESSAGES read FREED",
                        "MESSAGES lost",
                        "LINKS lost",
                        "STORE_NAMES lost");
    }

    @Test
    void noProtocolHearsOfAConnectionWithoutAHello() {
        accept().received(new RecordEncoder().begin(RecordType.JOIN).take());

        assertThat(closed).isTrue();
        assertThat(heard).isEmpty();
    }

    @Override
    public String remote() {
        return "a test";
    }

    @Override
    public void send(List<byte[]> frames, Runnable sent) {}

    @Override
    public void execute(Runnable task) {
        task.run();
    }

    @Override
    public void pause(boolean paused) {}

    @Override
    public void close() {
        closed = true;
    }
}
