package io.trunkline.peering.spi.incoming;

import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/** Shares this node's memory among the peers that carry links to it. Any thread may call. */
public final class LinkServer {
    private final SendReservations reservations;
    private final TransactionReservations transactionMemory;
    private final Set<PeerOutput> peers = new LinkedHashSet<>();

    public LinkServer(MemoryBudget memory, DelayedExecutor timer, LongSupplier clockMillis) {
        reservations = new SendReservations(memory, timer, clockMillis);
        transactionMemory = new TransactionReservations(memory);
    }

    /** For a new connection, whose frames are then taken on this lane. */
    public synchronized ServedLinks serve(PeerConnection connection, Executor lane, LinkHost host) {
        var peer = new PeerOutput(connection, lane, host);
        peers.add(peer);
        announceLimits();
        return new ServedLinks(peer, reservations, transactionMemory, () -> leave(peer));
    }

    private synchronized void leave(PeerOutput peer) {
        peers.remove(peer);
        announceLimits();
    }

    private void announceLimits() {
        LinkFrame.SendLimits limits = reservations.limitsFor(peers.size());
        peers.forEach(peer -> peer.tell(limits));
    }
}
