package io.trunkline.cluster.internal.gateway;

import io.trunkline.broker.Broker;
import io.trunkline.cluster.internal.leader.LeaderStores;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.io.IOException;
import java.nio.file.Path;

/**
 * What the replication service needs of a broker.
 *
 * @param directory for its files
 */
public record LocalBroker(Gateway gateway, NodeRuntime node, Path directory) {
    /** The broker must be running. */
    public static LocalBroker of(Broker broker) {
        if (broker.clusteredStores() instanceof Gateway gateway) {
            return new LocalBroker(gateway, gateway.broker.node(), gateway.broker.directory());
        }
        throw new IllegalStateException(
                "the broker cannot see trunkline-cluster; put both on one class path, and restart the broker");
    }

    /** Runs the clustered stores on this node. The journal has every change of earlier leaders. */
    public LeaderStores lead(Journal journal, String group, String leader) throws IOException {
        return new LeaderStores(journal, gateway.runtime, gateway.broker.autoCreate(), group, leader);
    }
}
