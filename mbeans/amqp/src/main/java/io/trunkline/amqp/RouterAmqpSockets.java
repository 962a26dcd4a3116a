package io.trunkline.amqp;

import io.trunkline.amqp.internal.connector.BrokerConnector;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.network.AmqpSockets;
import io.trunkline.messaging.spi.network.ExternalBroker;

/** The router's connectors to brokers, and its further ports for clients. */
record RouterAmqpSockets(Routing router) implements AmqpSockets {
    @Override
    public ExternalBroker connect(ExternalBroker.Settings settings) {
        return BrokerConnector.start(router.runtime(), settings);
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
