package io.trunkline.peering.spi.directory;

import java.util.Map;

/** What replication announces through the node directory, which does not read it, and what it learns there. No method blocks. */
public interface ReplicationPart {
    /** Never empty. */
    byte[] announcement();

    /**
     * Gives the latest announcement of each node that runs replication, this one included.
     *
     * @param announcements by keys whose {@code toString} names the node
     * @param complete whether every node that is in sight has been heard
     */
    void heard(Map<?, byte[]> announcements, boolean complete);
}
