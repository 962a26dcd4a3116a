package io.trunkline.messaging.spi.network;

import java.util.List;
import java.util.function.Supplier;

/** The router's sockets. What is between two routers is an ordered stream of frames, which a later layer may encrypt. */
public interface RouterTransport {
    /** The largest frame between routers. */
    int FRAME_BYTES = 256 << 10;

    /** Where to listen or connect. */
    record Endpoint(String host, int port) {
        @Override
        public String toString() {
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
        }
    }

    /** The socket's end of a connection between routers. No method blocks. */
    interface Wire {
        /** The far end, for an operator. */
        String remote();

        /** Takes over the frames, and runs {@code sent} on its lane once the socket has them. */
        void send(List<byte[]> frames, Runnable sent);

        /** Runs a task on the lane that calls the terminal, after the tasks that it has. */
        void execute(Runnable task);

        /** Stops or resumes reading. */
        void pause(boolean paused);

        void close();
    }

    /** The router's end of a connection. One thread at a time calls it. */
    interface Terminal {
        void opened(Wire wire);

        void received(List<byte[]> frames);

        /** The last call, and the only one if the connection never came about. */
        void closed(String reason);
    }

    /** Where this node listens for routers without being told to. */
    Endpoint routerEndpoint();

    /** Waits until the port is open, or throws {@link IllegalStateException}. */
    AmqpSockets.Port listen(Endpoint endpoint, Supplier<Terminal> terminals);

    /** For clients and outside brokers. */
    AmqpSockets amqp();

    /** Tries once, and does not block. */
    void dial(Endpoint endpoint, Terminal terminal);
}
