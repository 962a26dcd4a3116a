package io.trunkline.broker.spi.cluster;

/** Whether a node reaches the leader of the clustered stores. Neither method blocks. */
public interface LeaderStatus {
    /** The leader's name, or nothing while there is no connection to one. */
    String leader();

    /** Why clustered stores cannot be used through this node now, or nothing. */
    String problem();
}
