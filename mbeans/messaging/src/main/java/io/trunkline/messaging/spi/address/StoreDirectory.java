package io.trunkline.messaging.spi.address;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Which node of the cluster has which local store. The futures complete on the router's core thread, so what depends on
 * them must only hand off. They fail if the directory is closed first.
 */
public interface StoreDirectory extends AutoCloseable {
    /** Another node that has a store, or is just creating it. */
    record Owner(String node, String store, boolean reachable) {
        /** Such as {@code 'orders' is on node A}, and for a node that is away what to do. */
        public String describe() {
            String place = "'" + store + "' is on node " + node;
            return reachable
                    ? place
                    : place + ", which cannot be reached now; start that node, or run 'trunkline router forget " + node
                            + "' if it is gone for good";
        }
    }

    /** News of another node's store. */
    record Change(String node, String store, boolean exists) {}

    /** Keeps what is known across restarts. It runs on the core thread, and may be told what it knows already. */
    interface Recorder {
        void record(List<Change> changes);
    }

    /** This node has the store, whether or not another has one too. */
    void hold(String store);

    void release(String store);

    /** The owner of the first of these stores that another node has, as far as is known now. */
    CompletableFuture<Optional<Owner>> known(List<String> stores);

    /** The same, once the members of the cluster have said what they have, or have had their time. */
    CompletableFuture<Optional<Owner>> locate(List<String> stores);

    /**
     * The same again. If there is no owner, this node now holds the first name, and no node that it is connected to has
     * won any of the others meanwhile.
     */
    CompletableFuture<Optional<Owner>> claim(List<String> stores);

    /** Passes a link to the owner, or refuses it while that is away. */
    void carry(Owner owner, Attach request, Client client);

    /** Frees the names of a node that is away, here and on the nodes in reach. Gives their number. */
    CompletableFuture<Integer> forget(String node);

    /** A line for each other node that has stores. */
    CompletableFuture<List<String>> nodes();

    /** A line for each store of this node whose name another node has too. */
    CompletableFuture<List<String>> clashes();

    /** The recorder hears no more. The other nodes go on taking the stores for this node's. */
    @Override
    void close();
}
