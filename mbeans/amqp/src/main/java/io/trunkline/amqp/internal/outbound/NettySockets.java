package io.trunkline.amqp.internal.outbound;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.messaging.internal.outside.OutsideBroker;
import io.trunkline.messaging.internal.outside.Sockets;
import io.trunkline.messaging.internal.route.Routing;

/** The router's connectors to brokers, and its further ports for clients. */
public final class NettySockets implements Sockets {
    private final Routing router;

    public NettySockets(Routing router) {
        this.router = router;
    }

    @Override
    public OutsideBroker connect(OutsideBroker.Settings settings) {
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
