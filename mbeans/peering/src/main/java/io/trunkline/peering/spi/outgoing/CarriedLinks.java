package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.RouterTarget;
import io.trunkline.peering.spi.link.LinkHandle;
import io.trunkline.security.spi.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The links and transactions that this node's clients have on one peer. One client's links share a lane, which keeps their
 * order even when it reconnects, and different clients use all the lanes. Any thread may call, and calls take effect in their order.
 */
public final class CarriedLinks {
    private final PeerMemory memory;
    private final List<LaneLinks> lanes = new ArrayList<>();
    private final AtomicLong serials = new AtomicLong();

    public CarriedLinks(
            LinkPeer peer,
            List<? extends Executor> executors,
            MemoryBudget budget,
            LongSupplier clockMillis,
            Random random) {
        memory = new PeerMemory(budget);
        int count = executors.size();
        for (Executor executor : executors) {
            int place = lanes.size();
            LongSupplier numbers = () -> random.nextLong(1, Long.MAX_VALUE / count) * count + place;
            lanes.add(new LaneLinks(new LinkContext(peer, executor, memory, clockMillis, numbers)));
        }
    }

    /** The number of a link or a transaction tells its lane. */
    private LaneLinks laneOf(long number) {
        return lanes.get(Math.floorMod(number, lanes.size()));
    }

    private long nextNumber(Attach request) {
        Caller caller = request.caller();
        long client = caller.container().isEmpty()
                ? caller.connectionId()
                : caller.container().hashCode();
        return serials.incrementAndGet() * lanes.size() + Math.floorMod(client, lanes.size());
    }

    public LinkHandle attach(Attach request, @Nullable RouterTarget target, Client client) {
        long number = nextNumber(request);
        return laneOf(number).attach(number, request, target, client);
    }

    /** As {@link LinkPeer#unsubscribe}, by a link of its own. */
    public CompletableFuture<Optional<LinkError>> unsubscribe(Attach request, @Nullable RouterTarget target) {
        long number = nextNumber(request);
        return laneOf(number).unsubscribe(number, request, target);
    }

    /**
     * Frames go on this connection from now on. Any earlier one must have been {@link #cut}.
     *
     * @param greeting sends what must come first. The answer may arrive before this method returns
     */
    public void connected(PeerConnection connection, Runnable greeting) {
        memory.connected(connection, greeting);
        lanes.forEach(lane -> lane.execute(() -> lane.connected(connection)));
    }

    /** The peer knows all that earlier ones did, and is asked what became of the commits that are in doubt. */
    public void resumeTransactions() {
        lanes.forEach(lane -> lane.execute(lane::resumeTransactions));
    }

    /** Links may open. */
    public void open() {
        lanes.forEach(lane -> lane.execute(lane::open));
    }

    /** A frame that breaks the protocol closes its connection. One from an earlier connection is dropped. */
    public void take(PeerConnection from, LinkFrame.Reply frame) {
        if (frame instanceof LinkFrame.SendLimits limits) {
            memory.limit(from, limits);
        } else {
            LaneLinks lane = laneOf(
                    frame instanceof LinkFrame.OfLink ofLink ? ofLink.link() : ((LinkFrame.Ended) frame).transaction());
            lane.execute(() -> lane.take(from, frame));
        }
    }

    /** The connection has ended, and the links wait for the next. */
    public void cut() {
        lanes.forEach(lane -> lane.execute(lane::cut));
    }

    /** Gives up what has waited too long for a connection. */
    public void expire() {
        lanes.forEach(lane -> lane.execute(lane::expire));
    }

    /** Ends all links, present and future. */
    public CompletableFuture<Void> close(LinkError error) {
        return CompletableFuture.allOf(lanes.stream()
                .map(lane -> CompletableFuture.runAsync(() -> lane.close(error), lane::execute))
                .toArray(CompletableFuture<?>[]::new));
    }
}
