package io.trunkline.cluster.internal.leader;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.spi.catalog.JournalCatalog;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stands in, on the leader, for the client of a gateway's link. */
abstract class RemoteClientLink {
    final GatewaySession session;
    final GatewayFrame.Open open;

    private RemoteClientLink(GatewaySession session, GatewayFrame.Open open) {
        this.session = session;
        this.open = open;
    }

    static RemoteClientLink of(GatewaySession session, GatewayFrame.Open open) {
        return open.numbering() == null ? new Receiving(session, open) : new Sending(session, open);
    }

    abstract Client client();

    /** Before it is attached, only the end of the connection can come. */
    abstract void take(GatewayFrame.OfLink frame, @Nullable Transaction transaction);

    /** Gives back the memory that it holds. It may be called again. */
    void release() {}

    /** Due once it can take frames. */
    final void opened(long position) {
        long key = session.stores
                .catalog
                .find(open.request().address())
                .map(JournalCatalog.Found::key)
                .orElse(-1L);
        if (session.hasEnded()) {
            take(new GatewayFrame.Detach(open.link(), EndCause.NODE, 0), null);
        }
        session.tell(new GatewayFrame.Opened(open.link(), key, position));
    }

    public final void closed(LinkError error) {
        release();
        session.tell(new GatewayFrame.Closed(open.link(), error));
        session.execute(() -> session.forget(open.link()));
    }

    private static final class Sending extends RemoteClientLink implements Publisher {
        private final LeaderReservations.Account memory;

        private volatile @Nullable Inlet inlet;
        private volatile long firstUnanswered;

        Sending(GatewaySession session, GatewayFrame.Open open) {
            super(session, open);
            memory = session.stores.reservations
            .new Account(
                    open.request().address(),
                    session.inProcess,
                    () -> session.tell(new GatewayFrame.Reserved(open.link())));
        }

        @Override
        void release() {
            memory.close();
        }

        @Override
        Client client() {
            return this;
        }

        @Override
        public @Nullable Numbering numbering() {
            return open.numbering();
        }

        @Override
        public long firstUnansweredNumber() {
            return firstUnanswered;
        }

        @Override
        public void attached(Inlet given) {
            inlet = given;
            opened(-1);
        }

        @Override
        public void update(List<Publisher.Receipt> receipts, int moreCredit) {
            int answered = 0;
            for (Publisher.Receipt receipt : receipts) {
                answered += receipt.count();
            }
            memory.answer(answered);
            session.tell(new GatewayFrame.Update(open.link(), receipts, moreCredit));
        }

        @Override
        void take(GatewayFrame.OfLink frame, @Nullable Transaction transaction) {
            Inlet store = inlet;
            if (store == null) {
                return;
            }
            if (frame instanceof GatewayFrame.Send send) {
                memory.arrive(send.messages());
                pass(send, store, transaction);
            } else if (frame instanceof GatewayFrame.Reserve reserve) {
                memory.ask(reserve.bytes());
            } else if (frame instanceof GatewayFrame.ClientLost) {
                store.noteClientLost();
            } else {
                store.detach(((GatewayFrame.Detach) frame).cause());
                release();
            }
        }

        private void pass(GatewayFrame.Send send, Inlet store, @Nullable Transaction transaction) {
            if (transaction != null) {
                store.send(send.messages(), transaction);
            } else if (!send.messages().isEmpty()) {
                firstUnanswered = send.firstUnanswered();
                store.send(send.messages());
            }
        }
    }

    private static final class Receiving extends RemoteClientLink implements Subscriber {
        private volatile @Nullable Outlet outlet;
        // On the store's lane.
        private long passedOn;
        private boolean refusing;

        Receiving(GatewaySession session, GatewayFrame.Open open) {
            super(session, open);
        }

        @Override
        Client client() {
            return this;
        }

        @Override
        public long[] holding() {
            return open.holding();
        }

        @Override
        public long[] returned() {
            return open.returned();
        }

        @Override
        public void attached(Outlet given) {
            outlet = given;
            opened(given.position());
        }

        @Override
        public MemoryBudget outgoing() {
            return session.gatewayMemory().outgoing;
        }

        @Override
        public void deliver(List<Delivery> deliveries) {
            if (refusing) {
                return;
            }
            Optional<String> obstacle = session.gatewayMemory().obstacleTo(deliveries);
            if (obstacle.isEmpty()) {
                passedOn += deliveries.size();
                session.tell(new GatewayFrame.Deliver(open.link(), deliveries));
            } else {
                refusing = true;
                closed(LinkError.overLimit("'" + open.request().address() + "' cannot deliver: " + obstacle.get()));
                requireNonNull(outlet).detach(EndCause.NODE, open.holding().length + passedOn);
            }
        }

        @Override
        public void postponed(long eventId) {
            session.tell(new GatewayFrame.Postponed(open.link(), eventId));
        }

        @Override
        public void drained(long limit) {
            session.tell(new GatewayFrame.Drained(open.link(), limit));
        }

        @SuppressWarnings("FutureReturnValueIgnored")
        private void sync(Outlet store) {
            store.syncSettlements().thenAccept(outcome -> session.tell(new GatewayFrame.Synced(open.link(), outcome)));
        }

        @Override
        void take(GatewayFrame.OfLink frame, @Nullable Transaction transaction) {
            Outlet store = outlet;
            if (store == null) {
                return;
            }
            if (frame instanceof GatewayFrame.Flow flow) {
                store.flow(flow.limit(), flow.drain());
            } else if (frame instanceof GatewayFrame.Written written) {
                store.written(written.bytes());
            } else if (frame instanceof GatewayFrame.Sync) {
                sync(store);
            } else if (frame instanceof GatewayFrame.Detach detach) {
                store.detach(detach.cause(), detach.firstUnsent());
            } else if (transaction == null) {
                store.settle(((GatewayFrame.Settle) frame).settlements());
            } else {
                store.settle(((GatewayFrame.Settle) frame).settlements(), transaction);
            }
        }
    }
}
