package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What the lanes share of one peer's memory, and what they tell it of this node's. Any thread may call. */
final class PeerMemory {
    final MemoryBudget own;

    /** What publishers have sent without a reservation. Two lanes that look at once can overrun the window by a batch. */
    final AtomicLong usedWindowBytes = new AtomicLong();

    private volatile LinkFrame.SendLimits limits = new LinkFrame.SendLimits(0, 0);
    private @Nullable PeerConnection connection;

    /** What the subscribers hold from earlier connections, of which the present peer would not know. */
    private long staleBytes;

    PeerMemory(MemoryBudget own) {
        this.own = own;
    }

    LinkFrame.SendLimits limits() {
        return limits;
    }

    synchronized void limit(PeerConnection from, LinkFrame.SendLimits given) {
        if (from.equals(connection)) {
            limits = given;
        }
    }

    synchronized void connected(PeerConnection next, Runnable greeting) {
        connection = next;
        greeting.run();
        addStaleBytes(0);
    }

    synchronized void addStaleBytes(long bytes) {
        staleBytes += bytes;
        if (connection != null) {
            connection.send(new LinkFrame.Room(own.limitBytes(), staleBytes));
        }
    }
}
