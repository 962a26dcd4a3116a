package io.trunkline.messaging.spi.network;

import io.trunkline.messaging.spi.link.Destination;

/**
 * A connection to another AMQP broker, which gets each attached link whole, under the address in its request. While
 * there is no connection, links are refused; those that were open when it was lost are closed. No method blocks.
 */
public interface ExternalBroker extends Destination, AutoCloseable {
    /**
     * Where to connect. An empty user logs in as anonymous.
     *
     * @param trust a PEM file of the authorities to trust under TLS; empty for the JDK's and the node's
     */
    record Settings(String name, String host, int port, String user, String password, boolean tls, String trust) {
        /** Without TLS. */
        public Settings(String name, String host, int port, String user, String password) {
            this(name, host, port, user, password, false, "");
        }

        @Override
        public String toString() {
            return "connector '" + name + "' to " + host + ":" + port;
        }
    }

    /** How far the connection is. */
    enum State {
        CONNECTING,
        CONNECTED,
        /** Until the next attempt. */
        WAITING,
        CLOSED
    }

    /**
     * What an operator sees.
     *
     * @param links counted from the call of {@link #attach} on
     * @param container the broker's container id; empty unless connected
     * @param lastError why the last attempt or connection ended, which stays after a later success; empty if none has
     * @param droppedMessages those that the broker did not take after their publisher had left
     */
    record Status(State state, int links, String container, String lastError, long droppedMessages) {}

    Status status();

    /** Closes its links too. */
    @Override
    void close();
}
