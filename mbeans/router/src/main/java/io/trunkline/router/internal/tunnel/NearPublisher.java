package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.link.CarriedLink;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.CoreSendingLink;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.link.UnsettledRing;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import org.jspecify.annotations.Nullable;

/** A client that sends on a link to another router. It gets that one's credit, as fast as its window allows. */
final class NearPublisher extends CoreSendingLink implements NearEnd, CarriedLink {
    private final Tunnel tunnel;
    private final TunnelRequest link;
    private final UnsettledRing<Integer> costs = new UnsettledRing<>();
    private boolean attached;
    private boolean leaving;
    private long sparedCredit;
    private long written;
    private long receipted;
    private boolean hasSettlements;

    NearPublisher(CoreLinkContext context, Tunnel tunnel, TunnelRequest link, Publisher publisher) {
        super(context, link.attach(), publisher);
        this.link = link;
        hasSettlements = link.isForRoutedAddress();
        this.tunnel = tunnel;
    }

    @Override
    public void attached() {
        if (!attached) {
            attached = true;
            publisher.attached(this);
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

    void credit(int more) {
        sparedCredit = Math.min(sparedCredit + more, Integer.MAX_VALUE);
        touch();
    }

    @Override
    protected void unused(int credit) {
        credit(credit);
    }

    @Override
    protected void take(Message message) {
        costs.add(BatchMemory.costOf(message));
        tunnel.send(RecordType.SEND, message, out -> written++);
    }

    void receipt(Receipt receipt) {
        if (hasSettlements || receipt.count() == 0 || receipt.count() > written - receipted) {
            throw new RouterProtocolException("a receipt is for messages that await none");
        }
        costs.take(receipted, receipted + receipt.count(), (number, cost) -> window.freed(cost));
        receipted += receipt.count();
        conclude(receipt);
    }

    void outcome(Settlement run) {
        if (receipted > 0) {
            throw new RouterProtocolException("a link has both receipts and settlements");
        }
        hasSettlements = true;
        costs.take(run, (number, cost) -> {
            window.freed(cost);
            conclude(number, run.outcome(), run.reason());
        });
    }

    @Override
    protected void flush() {
        sparedCredit -= report(attached && !leaving ? sparedCredit : 0);
    }

    /** What it has sent stays charged until it is written. */
    @Override
    protected void detached(EndCause cause) {
        leaving = true;
        tunnel.queue(() -> finish(cause, null));
    }

    @Override
    public void close(LinkError error) {
        finish(EndCause.NODE, error);
    }

    /** Only a routed address's sender hears more outcomes. A store may have what it has not answered, so none is given. */
    private void finish(EndCause cause, @Nullable LinkError error) {
        if (isEnded()) {
            return;
        }
        tunnel.discard();
        if (error != null) {
            context.drops()
                    .add(
                            tunnel.connection.isUp()
                                    ? DropCounters.Reason.LINK_ENDED
                                    : DropCounters.Reason.CONNECTION_LOST,
                            request.address(),
                            costs.size());
        }
        boolean routed = link.isForRoutedAddress();
        costs.takeAll((number, cost) -> {
            window.freed(cost);
            if (routed) {
                conclude(number, number < written ? Outcome.INTERRUPTED : Outcome.RELEASED, null);
            }
        });
        touch();
        if (!leaving) {
            report(0);
        }
        end();
        tunnel.ended();
        tunnel.send(RecordType.DETACH, out -> out.endCause(cause).number(0));
        if (error != null && !leaving) {
            publisher.closed(error);
        }
    }

    @Override
    protected Figures figures() {
        return new Figures(
                "link to " + tunnel.connection.router(), window.credit(), deliveries - written, costs.size());
    }
}
