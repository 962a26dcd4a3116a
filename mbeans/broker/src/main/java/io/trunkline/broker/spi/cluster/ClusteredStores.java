package io.trunkline.broker.spi.cluster;

import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.messaging.spi.link.Destination;
import java.util.function.Consumer;

/** A node's way to the clustered stores. It lives as long as the broker, and takes links with or without a leader. */
public interface ClusteredStores extends Destination, LeaderStatus {
    /** The node belongs to a group, or waits for one. */
    void want();

    boolean isWanted();

    /** How long it has been without a leader, or 0. */
    long cutOffMillis();

    CatalogMirror mirror();

    StoreAdmin admin();

    /** Runs the step now if there is a leader, and else as soon as there is, before any link opens. */
    void whenLed(String label, Consumer<StoreAdmin> step);

    /** Closes the links, and takes the stores' addresses and MBeans away. */
    void close();
}
