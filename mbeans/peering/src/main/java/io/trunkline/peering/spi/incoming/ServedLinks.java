package io.trunkline.peering.spi.incoming;

import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The links and transactions that one connection has brought. They belong to that connection's lane. */
public final class ServedLinks {
    private record OpenWork(Transaction transaction, TransactionReservations.Share memory) {}

    private final PeerOutput peer;
    private final LinkHost host;
    private final SendReservations reservations;
    private final TransactionReservations transactionMemory;
    private final Runnable leave;
    private final Map<Long, ServedLink> links = new LinkedHashMap<>();
    private final Map<Long, OpenWork> transactions = new LinkedHashMap<>();

    /** Why transactions that lack some of their work cannot commit. */
    private final Map<Long, LinkError> incomplete = new HashMap<>();

    ServedLinks(
            PeerOutput peer, SendReservations reservations, TransactionReservations transactionMemory, Runnable leave) {
        this.peer = peer;
        this.reservations = reservations;
        this.transactionMemory = transactionMemory;
        this.leave = leave;
        host = peer.host;
    }

    public int size() {
        return links.size();
    }

    /** Why the peer could never hold one of these events, if it could not. Any thread may ask. */
    public Optional<String> obstacleTo(List<Delivery> events) {
        return peer.obstacleTo(events);
    }

    /** Throws {@link IllegalArgumentException} for a frame that breaks the protocol. */
    public void take(LinkFrame frame) {
        if (frame instanceof LinkFrame.Open open) {
            open(open);
        } else if (frame instanceof LinkFrame.OfLink ofLink) {
            pass(ofLink);
        } else if (frame instanceof LinkFrame.Commit commit) {
            commit(commit.transaction());
        } else if (frame instanceof LinkFrame.RollBack back) {
            rollBack(back.transaction(), back.cause(), null);
        } else if (frame instanceof LinkFrame.Forget forget) {
            host.forget(forget.transaction());
        } else if (frame instanceof LinkFrame.Room room) {
            peer.take(room);
        }
    }

    private void open(LinkFrame.Open open) {
        if (links.containsKey(open.link())) {
            throw new IllegalArgumentException("link " + open.link() + " is opened twice");
        }
        Runnable forget = () -> links.remove(open.link());
        ServedLink link = open.role() == LinkFrame.Role.PUBLISH
                ? new ServedPublisher(peer, open, forget, reservations)
                : new ServedSubscriber(peer, open, forget);
        links.put(open.link(), link);
        host.attach(open, (Client) link, link.handle);
    }

    private void pass(LinkFrame.OfLink frame) {
        ServedLink link = links.get(frame.link());
        long number = frame.transaction();
        if (link == null) {
            host.dropped(frame.messages().size());
            if (number != LinkFrame.NO_TRANSACTION) {
                incomplete.putIfAbsent(number, LinkError.stopped("some of its work came on a link that had ended"));
            }
        } else if (frame instanceof LinkFrame.Detach detach) {
            link.leave(detach.cause(), detach.firstUnsent());
            if (link instanceof ServedPublisher && link.open.numbering() == null) {
                peer.tell(new LinkFrame.Synced(frame.link(), WriteOutcome.ACCEPTED));
            }
        } else if (number == LinkFrame.NO_TRANSACTION) {
            link.take(frame, null);
        } else {
            passInTransaction(link, frame, number);
        }
    }

    /** Messages that a transaction has no room for still get their receipts in order, and are then let go of. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void passInTransaction(ServedLink link, LinkFrame.OfLink frame, long number) {
        OpenWork work = transactions.computeIfAbsent(
                number, unused -> new OpenWork(host.begin(), transactionMemory.new Share(peer.inProcess)));
        if (frame instanceof LinkFrame.Send send
                && incomplete.computeIfAbsent(
                                number, unused -> work.memory().hold(send.messages(), host.transactionMemoryAdvice()))
                        != null) {
            Transaction discarded = host.begin();
            link.take(frame, discarded);
            discarded.rollBack(EndCause.NODE);
        } else {
            link.take(frame, work.transaction());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void commit(long number) {
        if (incomplete.containsKey(number)) {
            rollBack(number, EndCause.NODE, incomplete.get(number));
            return;
        }
        Optional<OpenWork> work = Optional.ofNullable(transactions.remove(number));
        host.commit(number, work.map(OpenWork::transaction).orElse(null))
                .whenComplete(
                        (outcome, thrown) -> work.ifPresent(it -> it.memory().release()))
                .thenAccept(outcome -> peer.tell(new LinkFrame.Ended(number, outcome)));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void rollBack(long number, EndCause cause, @Nullable LinkError refusal) {
        incomplete.remove(number);
        OpenWork work = transactions.remove(number);
        if (work != null) {
            work.memory().release();
        }
        (work == null
                        ? CompletableFuture.completedFuture(true)
                        : work.transaction().rollBack(cause))
                .thenRun(() -> peer.tell(new LinkFrame.Ended(number, WriteOutcome.acceptedUnless(refusal))));
    }

    /** What the peer's consumers held goes back through no fault of theirs, unless they claim it after a failover. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void close() {
        peer.end();
        leave.run();
        for (OpenWork work : transactions.values()) {
            if (!host.isOver()) {
                work.transaction().rollBack(EndCause.NODE);
            }
            work.memory().release();
        }
        transactions.clear();
        List.copyOf(links.values()).forEach(link -> link.leave(EndCause.NODE, Long.MAX_VALUE));
    }
}
