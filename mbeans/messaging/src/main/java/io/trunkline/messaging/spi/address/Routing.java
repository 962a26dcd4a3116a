package io.trunkline.messaging.spi.address;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.security.spi.Caller;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The router, as the MBean {@link AddressSpace#NAME} offers it to the rest of a node. */
public interface Routing extends AddressSpace {
    /** Takes management requests. Only the node itself consumes from it, and no other router reaches it. */
    String MANAGEMENT = "$management";

    /** Undoes a registration. */
    interface Registration extends AutoCloseable {
        @Override
        void close();
    }

    /** What this router runs on, and so whatever attaches to it. */
    NodeRuntime runtime();

    /** This router's name in the network. */
    String routerId();

    RouterEntities entities();

    /**
     * Consumes from an address inside the node. The receiver runs on the executor, and each message is accepted when it
     * returns, or rejected if it throws; senders are held back meanwhile. An executor with one thread keeps the order.
     */
    Registration subscribe(String address, Executor executor, Consumer<Message> receiver);

    /**
     * Sends one message to any address, a store's or a dynamic one too, on this router or another. The caller's right
     * to publish there is checked. Never blocks.
     *
     * @return completes on any thread, within ten seconds, and never fails
     */
    CompletableFuture<WriteOutcome> send(String address, Caller caller, Message message);

    /**
     * Lets the node's broker take part in its cluster's directory, until the result is closed.
     *
     * @param stores this node's
     * @param recorded the other nodes' stores by node, as the recorder has kept them
     */
    StoreDirectory openDirectory(
            Set<String> stores, Map<String, Set<String>> recorded, StoreDirectory.Recorder recorder);

    /** Opens the listeners and connectors on this network, until the result is closed. */
    Registration plug(RouterTransport network);
}
