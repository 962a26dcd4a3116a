package io.trunkline.peering.spi.incoming;

import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

/** The way back to one peer, and its room for deliveries. Any thread may call. */
final class PeerOutput {
    final Executor lane;
    final LinkHost host;
    final boolean inProcess;

    /** Counts the events on their way to its subscribers, who get a quarter of its budget as they would from its own stores. */
    final MemoryBudget outgoing = new MemoryBudget(0);

    private final PeerConnection connection;
    private volatile long largestEventBytes;
    private volatile boolean ended;
    private long staleBytes;

    PeerOutput(PeerConnection connection, Executor lane, LinkHost host) {
        this.connection = connection;
        this.lane = lane;
        this.host = host;
        inProcess = connection.isInProcess();
    }

    void tell(LinkFrame.Reply frame) {
        if (!ended && !host.isOver()) {
            connection.send(frame);
        }
    }

    synchronized void take(LinkFrame.Room room) {
        outgoing.setLimitBytes(room.memoryBytes() / 4);
        // More than its listeners admit, since a store adds to a message.
        largestEventBytes = room.memoryBytes() / 2;
        outgoing.charge(room.staleBytes() - staleBytes);
        staleBytes = room.staleBytes();
    }

    /** Why the peer could never hold one of these events, if it could not. */
    Optional<String> obstacleTo(List<Delivery> events) {
        long largest = largestEventBytes;
        for (Delivery event : events) {
            if (event.message().size() > largest) {
                return Optional.of(
                        "event " + event.eventId() + " has " + event.message().size() + " bytes, and only " + largest
                                + " fit this node's memory; use another node, or give this one a larger heap");
            }
        }
        return Optional.empty();
    }

    void end() {
        ended = true;
    }
}
