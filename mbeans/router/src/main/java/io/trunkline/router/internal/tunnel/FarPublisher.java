package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Inlet;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.link.UnsettledRing;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends for a client of another router. */
final class FarPublisher extends FarEnd implements Publisher {
    private final boolean waits;
    private final UnsettledRing<Integer> costs = new UnsettledRing<>();
    private @Nullable Inlet inlet;
    private List<Message> batch = new ArrayList<>(0);
    private long credit;
    private long receipted;

    FarPublisher(CoreLinkContext context, Tunnel tunnel, TunnelRequest request) {
        super(context, tunnel, request);
        waits = request.waits();
    }

    @Override
    Client client() {
        return this;
    }

    @Override
    public boolean waitsForConsumers() {
        return waits;
    }

    @Override
    public void attached(Inlet given) {
        context.actions().submit(CoreActions.Group.LINKS, () -> {
            if (isEnded()) {
                given.detach(EndCause.NODE);
            } else {
                inlet = given;
                tunnel.send(RecordType.ATTACHED, out -> {});
            }
        });
    }

    /** Without a message, there was no memory for it. */
    void send(@Nullable Message message) {
        if (credit == 0) {
            throw new RouterProtocolException("a message came on a link that has no credit");
        }
        if (message == null || (context.memory().budget().isSpent() && costs.size() > 0)) {
            context.drops().add(DropCounters.Reason.NO_MEMORY, request.address(), 1);
            close(Tunnel.noMemory(context.routerId()));
            return;
        }
        credit--;
        deliveries++;
        costs.add(BatchMemory.costOf(message));
        context.memory().charge(BatchMemory.costOf(message));
        batch.add(message);
        touch();
    }

    @Override
    protected void flush() {
        if (inlet != null && !batch.isEmpty()) {
            inlet.send(batch);
            batch = new ArrayList<>(0);
        }
    }

    @Override
    public void update(List<Receipt> receipts, int moreCredit) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            for (Receipt receipt : receipts) {
                costs.take(receipted, receipted + receipt.count(), (number, cost) -> context.memory()
                        .charge(-cost));
                tunnel.send(RecordType.RECEIPT, out -> out.receipt(receipt));
                receipted += receipt.count();
            }
            grant(moreCredit);
        });
    }

    @Override
    public void settled(List<Settlement> settlements, int moreCredit) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            settlements.forEach(this::pass);
            grant(moreCredit);
        });
    }

    private void pass(Settlement run) {
        costs.take(run, (number, cost) -> context.memory().charge(-cost));
        tunnel.send(RecordType.OUTCOME, out -> out.settlement(run));
    }

    private void grant(int more) {
        if (more > 0) {
            credit += more;
            tunnel.send(RecordType.CREDIT, out -> out.number(more));
        }
    }

    @Override
    void release(EndCause cause, long firstUnsent) {
        flush();
        costs.takeAll((number, cost) -> context.memory().charge(-cost));
        if (inlet != null) {
            inlet.detach(cause);
        }
    }

    @Override
    protected Figures figures() {
        return new Figures(kind(), credit, 0, costs.size());
    }
}
