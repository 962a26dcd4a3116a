package io.trunkline.raft.spi;

/** A {@link ReplicatedService} on the leader, from when it has loaded its state until the node stops leading. */
public interface LeaderTerm {
    /**
     * Clients may connect from now on. The journal has the log up to this index.
     *
     * @param inheritedNanos every commit of earlier leaders had been proposed by then, on the node's clock. Leases run from it.
     */
    void open(long term, long index, long inheritedNanos);

    /** Whether the clients have been disconnected. Any thread may call. */
    boolean isOver();

    /**
     * From now on no client may hear anything, because a pending commit may still succeed under the next leader. Any thread may
     * call, also more than once, and the call must not block.
     */
    void disconnectClients();

    /** Frees the state. It is called after {@link #disconnectClients()}, once the journal has failed its pending commits. */
    void close();
}
