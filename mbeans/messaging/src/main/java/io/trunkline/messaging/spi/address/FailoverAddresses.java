package io.trunkline.messaging.spi.address;

import java.util.List;

/** An address space that knows where else a client can reach the same clustered stores. */
public interface FailoverAddresses {
    /** Where a node admits AMQP clients. */
    record Listener(String host, int port, boolean tls) {}

    /** One for each other running node. None unless this node and that one are clustered. Never blocks. */
    List<Listener> otherNodes();
}
