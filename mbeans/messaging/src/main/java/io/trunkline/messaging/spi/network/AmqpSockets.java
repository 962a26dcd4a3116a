package io.trunkline.messaging.spi.network;

/** Opens AMQP connections and ports for the router, which has no sockets. */
public interface AmqpSockets {
    /** An open port for AMQP clients. */
    interface Port extends AutoCloseable {
        int number();

        /** Blocks until its clients are gone. */
        @Override
        void close();
    }

    /** Returns at once, and keeps connecting until it is closed. Any thread may call. */
    ExternalBroker connect(ExternalBroker.Settings settings);

    /**
     * Blocks, so neither a lane nor the core thread may call.
     *
     * @param port 0 for a free one
     * @throws IllegalStateException if it cannot or may not listen there, with a message for the operator
     */
    Port listen(String host, int port);
}
