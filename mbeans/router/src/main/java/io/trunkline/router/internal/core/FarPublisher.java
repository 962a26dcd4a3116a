package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Inlet;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.router.internal.wire.LinkRequest;
import io.trunkline.router.internal.wire.Op;
import io.trunkline.router.internal.wire.Violation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends for a client of another router. */
final class FarPublisher extends FarEnd implements Publisher {
    private final boolean waits;
    private final Unsettled<Integer> costs = new Unsettled<>();
    private @Nullable Inlet inlet;
    private List<Message> batch = new ArrayList<>(0);
    private long credit;
    private long receipted;

    FarPublisher(Tunnel tunnel, LinkRequest request) {
        super(tunnel, request);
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
        core.actions.submit(Actions.Group.LINKS, () -> {
            if (isEnded()) {
                given.detach(EndCause.NODE);
            } else {
                inlet = given;
                tunnel.send(Op.ATTACHED, out -> {});
            }
        });
    }

    /** Without a message, there was no memory for it. */
    void send(@Nullable Message message) {
        if (credit == 0) {
            throw new Violation("a message came on a link that has no credit");
        }
        if (message == null || (core.memory.isSpent() && costs.size() > 0)) {
            core.drops.add(Drops.Reason.NO_MEMORY, request.address(), 1);
            close(Tunnels.noMemory(core));
            return;
        }
        credit--;
        deliveries++;
        costs.add(Parcel.costOf(message));
        core.charge(Parcel.costOf(message));
        batch.add(message);
        touch();
    }

    @Override
    void flush() {
        if (inlet != null && !batch.isEmpty()) {
            inlet.send(batch);
            batch = new ArrayList<>(0);
        }
    }

    @Override
    public void update(List<Receipt> receipts, int moreCredit) {
        whileOpen(Actions.Group.DELIVERIES, () -> {
            for (Receipt receipt : receipts) {
                costs.take(receipted, receipted + receipt.count(), (number, cost) -> core.charge(-cost));
                tunnel.send(Op.RECEIPT, out -> out.receipt(receipt));
                receipted += receipt.count();
            }
            grant(moreCredit);
        });
    }

    @Override
    public void settled(List<Settlement> settlements, int moreCredit) {
        whileOpen(Actions.Group.DELIVERIES, () -> {
            settlements.forEach(this::pass);
            grant(moreCredit);
        });
    }

    private void pass(Settlement run) {
        costs.take(run, (number, cost) -> core.charge(-cost));
        tunnel.send(Op.OUTCOME, out -> out.settlement(run));
    }

    private void grant(int more) {
        if (more > 0) {
            credit += more;
            tunnel.send(Op.CREDIT, out -> out.number(more));
        }
    }

    @Override
    void release(EndCause cause, long firstUnsent) {
        flush();
        costs.takeAll((number, cost) -> core.charge(-cost));
        if (inlet != null) {
            inlet.detach(cause);
        }
    }

    @Override
    Figures figures() {
        return new Figures(kind(), credit, 0, costs.size());
    }
}
