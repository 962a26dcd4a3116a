package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.link.CarriedLink;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.link.CoreLink;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A client that receives on a link to another router. */
final class NearSubscriber extends CoreLink implements Outlet, NearEnd, CarriedLink {
    private static final WriteOutcome UNSYNCED =
            WriteOutcome.unknown("the link to the store's node ended before its settlements were synced");

    private final Tunnel tunnel;
    private final TunnelRequest link;
    private final SettlementSyncs syncs;
    private final Subscriber client;
    private List<Delivery> batch = new ArrayList<>(0);
    private boolean attached;
    private long limit;
    private long highestLimit;
    private boolean drain;
    private boolean flowQueued;
    private long unwrittenBytes;
    private long settled;

    NearSubscriber(CoreLinkContext context, Tunnel tunnel, TunnelRequest link, Subscriber client) {
        super(context, link.attach(), true);
        this.link = link;
        syncs = new SettlementSyncs(tunnel);
        this.tunnel = tunnel;
        this.client = client;
    }

    @Override
    public void attached() {
        if (!attached) {
            attached = true;
            client.attached(this);
        }
    }

    @Override
    public boolean isCheckedByCore() {
        return false;
    }

    @Override
    public String whyNoTransactions() {
        return link.lacks("transactions");
    }

    /** Without a delivery, there was no memory for it. */
    void deliver(@Nullable Delivery delivery) {
        if (deliveries >= highestLimit || unwrittenBytes > 2L * Subscriber.WINDOW_BYTES) {
            throw new RouterProtocolException("a delivery is beyond its link's credit or window");
        }
        if (delivery == null) {
            close(Tunnel.noMemory(context.routerId()));
            return;
        }
        deliveries++;
        unwrittenBytes += delivery.message().size();
        context.memory().charge(delivery.message().size());
        batch.add(delivery);
        touch();
    }

    void drained(long drainedLimit) {
        flush();
        if (attached) {
            client.drained(drainedLimit);
        }
    }

    @Override
    protected void flush() {
        if (!batch.isEmpty() && !isEnded()) {
            client.deliver(batch);
            batch = new ArrayList<>(0);
        }
    }

    /** Only the newest flow matters, so a client cannot pile them up before a slow connection. */
    @Override
    public void flow(long newLimit, boolean wantsDrain) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            limit = newLimit;
            highestLimit = Math.max(highestLimit, newLimit);
            drain = wantsDrain;
            if (!flowQueued) {
                flowQueued = true;
                tunnel.send(RecordType.LINK_FLOW, out -> {
                    flowQueued = false;
                    out.number(limit).flag(drain);
                });
            }
        });
    }

    @Override
    public void written(long bytes) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            unwrittenBytes -= bytes;
            context.memory().charge(-bytes);
            tunnel.send(RecordType.WRITTEN, out -> out.number(bytes));
        });
    }

    @Override
    public void settle(List<Settlement> settlements) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            for (Settlement run : settlements) {
                settled += run.count();
                tunnel.send(RecordType.CONSUMED, out -> out.settlement(run));
            }
        });
    }

    @Override
    public CompletableFuture<WriteOutcome> syncSettlements() {
        var answer = new CompletableFuture<WriteOutcome>();
        context.actions().submit(CoreActions.Group.DELIVERIES, () -> {
            if (isEnded()) {
                answer.complete(UNSYNCED);
            } else {
                syncs.add(answer);
            }
        });
        return answer;
    }

    void synced(WriteOutcome outcome) {
        syncs.answered(outcome);
    }

    @Override
    public void detach(EndCause cause, long firstUnsent) {
        whileOpen(CoreActions.Group.LINKS, () -> leave(cause, firstUnsent));
    }

    private void leave(EndCause cause, long firstUnsent) {
        end();
        syncs.end(UNSYNCED);
        context.memory().charge(-unwrittenBytes);
        tunnel.ended();
        tunnel.send(RecordType.DETACH, out -> out.endCause(cause).number(Math.min(firstUnsent, deliveries)));
    }

    @Override
    public void close(LinkError error) {
        if (!isEnded()) {
            flush();
            leave(EndCause.NODE, Long.MAX_VALUE);
            client.closed(error);
        }
    }

    @Override
    protected Figures figures() {
        return new Figures(
                "link to " + tunnel.connection.router(), Math.max(0, limit - deliveries), 0, deliveries - settled);
    }
}
