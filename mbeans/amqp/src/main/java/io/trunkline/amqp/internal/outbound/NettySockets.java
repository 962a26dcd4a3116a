package io.trunkline.amqp.internal.outbound;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.network.AmqpSockets;
import io.trunkline.messaging.spi.network.ExternalBroker;

/** The router's connectors to brokers, and its further ports for clients. */
public final class NettySockets implements AmqpSockets {
    private final Routing router;

    public NettySockets(Routing router) {
        this.router = router;
    }

    @Override
    public ExternalBroker connect(ExternalBroker.Settings settings) {
        return Dialer.start(router.runtime(), settings, Patience.USUAL);
    }

    @Override
    public Port listen(String host, int port) {
        var listener = new AmqpListener(router);
        listener.setBindAddress(host);
        listener.setPort(port);
        listener.start();
        return new Port() {
            @Override
            public int number() {
                return listener.getBoundPort();
            }

            @Override
            public void close() {
                listener.stop();
            }
        };
    }
}
