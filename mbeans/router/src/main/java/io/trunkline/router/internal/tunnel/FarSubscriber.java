package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.UnsettledRing;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives for a client of another router. Its destination trusts it, so it checks all that it passes on. */
final class FarSubscriber extends FarEnd implements Subscriber {
    private final UnsettledRing<Boolean> unsettled = new UnsettledRing<>();
    private final Settlements outcomes = new Settlements();
    private @Nullable Outlet outlet;
    private boolean syncing;
    private long limit;
    private long unwrittenBytes;

    FarSubscriber(CoreLinkContext context, Tunnel tunnel, TunnelRequest request) {
        super(context, tunnel, request);
    }

    @Override
    Client client() {
        return this;
    }

    @Override
    public void attached(Outlet given) {
        context.actions().submit(CoreActions.Group.LINKS, () -> {
            if (isEnded()) {
                given.detach(EndCause.NODE, 0);
            } else {
                outlet = given;
                tunnel.send(RecordType.ATTACHED, out -> {});
            }
        });
    }

    private Outlet outlet() {
        if (outlet == null) {
            throw new RouterProtocolException("a link is used before it is attached");
        }
        return outlet;
    }

    void flow(long newLimit, boolean drain) {
        limit = Math.min(newLimit, Long.MAX_VALUE / 2);
        outlet().flow(limit, drain);
    }

    void written(long bytes) {
        if (bytes > unwrittenBytes) {
            throw new RouterProtocolException("more bytes are written than a link has delivered");
        }
        unwrittenBytes -= bytes;
        outlet().written(bytes);
    }

    void consumed(Settlement run) {
        unsettled.take(run, (number, unused) -> outcomes.add(number, 1, run.outcome(), run.reason()));
        touch();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A sync never fails.
    void sync() {
        if (syncing) {
            throw new RouterProtocolException("a link asks for a sync before the last is answered");
        }
        syncing = true;
        flush();
        outlet().syncSettlements()
                .thenAccept(outcome -> whileOpen(
                        CoreActions.Group.DELIVERIES,
                        () -> tunnel.send(RecordType.SYNCED, out -> {
                            syncing = false;
                            out.writeOutcome(outcome);
                        })));
    }

    @Override
    protected void flush() {
        List<Settlement> settlements = outcomes.take();
        if (outlet != null && !settlements.isEmpty()) {
            outlet.settle(settlements);
        }
    }

    @Override
    public void deliver(List<Delivery> batch) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            for (Delivery delivery : batch) {
                deliveries++;
                tunnel.send(RecordType.DELIVER, delivery.message(), out -> write(delivery, out));
            }
        });
    }

    private void write(Delivery delivery, RecordEncoder out) {
        unsettled.add(true);
        unwrittenBytes += delivery.message().size();
        out.number(delivery.eventId() + 1).number(delivery.storedAtMillis());
        out.number(delivery.ttlMillis()).number(delivery.deliveryCount());
    }

    @Override
    public void drained(long drainedLimit) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> tunnel.send(RecordType.DRAINED, out -> out.number(drainedLimit)));
    }

    @Override
    void release(EndCause cause, long firstUnsent) {
        flush();
        tunnel.discard();
        if (outlet != null) {
            outlet.detach(cause, Math.min(firstUnsent, unsettled.next()));
        }
    }

    @Override
    protected Figures figures() {
        return new Figures(kind(), Math.max(0, limit - deliveries), deliveries - unsettled.next(), unsettled.size());
    }
}
