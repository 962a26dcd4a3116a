package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import java.lang.System.Logger.Level;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What the links and transactions on one lane share. */
final class LinkContext {
    private static final System.Logger LOG = System.getLogger(LinkContext.class.getName());

    final LinkPeer peer;
    final LinkPeer.@Nullable Failover failover;
    final PeerMemory memory;
    final LongSupplier clockMillis;

    /** Gives numbers that no other node chooses, and that lead back to this lane. */
    final LongSupplier randomNumbers;

    private final Executor lane;

    @Nullable
    PeerConnection connection;

    LinkContext(LinkPeer peer, Executor lane, PeerMemory memory, LongSupplier clockMillis, LongSupplier randomNumbers) {
        this.peer = peer;
        this.lane = lane;
        this.memory = memory;
        this.clockMillis = clockMillis;
        this.randomNumbers = randomNumbers;
        failover = peer.failover();
    }

    long nowMillis() {
        return clockMillis.getAsLong();
    }

    /** Why a transaction whose work has gone with a connection is refused. */
    LinkError cutOff() {
        return failover != null
                ? LinkPeer.Failover.CUT_OFF
                : LinkError.stopped(
                        "some of its work was on a link through " + peer.name() + " that has ended; try again");
    }

    /** Without a connection, the frame is lost. */
    void tell(LinkFrame frame) {
        if (connection != null) {
            connection.send(frame);
        }
    }

    /** Any thread may call. */
    void execute(Runnable step) {
        try {
            lane.execute(step);
        } catch (RejectedExecutionException e) {
            LOG.log(Level.DEBUG, "a carried link has no lane any more, as the node is shutting down");
        }
    }
}
