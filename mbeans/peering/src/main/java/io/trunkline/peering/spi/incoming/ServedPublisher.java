package io.trunkline.peering.spi.incoming;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.RouterTarget;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends for a client of another node. */
final class ServedPublisher extends ServedLink implements Publisher {
    private final SendReservations.Account memory;
    private volatile @Nullable Inlet inlet;
    private volatile long firstUnanswered;

    ServedPublisher(PeerOutput peer, LinkFrame.Open open, Runnable forget, SendReservations reservations) {
        super(peer, open, forget);
        memory = reservations
        .new Account(
                open.request().address(),
                peer.inProcess,
                () -> peer.tell(new LinkFrame.Reserved(open.link())),
                this::starved);
    }

    /** A leader sends no messages back, so it frees memory in the end, and a clustered store's publisher can wait. */
    private void starved() {
        if (open.numbering() == null) {
            handle.close(LinkError.overLimit(
                    "a node on the way to '" + open.request().address()
                            + "' has no memory for a message; send it later, or give the nodes a larger heap"));
        }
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
    public boolean waitsForConsumers() {
        RouterTarget target = open.target();
        return target == null || target.waitsForConsumers();
    }

    @Override
    public void attached(Inlet given) {
        inlet = given;
        opened(-1, given.sendsInTransactions());
    }

    @Override
    public void update(List<Receipt> receipts, int moreCredit) {
        answered(receipts.stream().mapToInt(Receipt::count).sum(), moreCredit);
        peer.tell(new LinkFrame.Update(open.link(), receipts, moreCredit));
    }

    @Override
    public void settled(List<Settlement> settlements, int moreCredit) {
        answered(settlements.stream().mapToInt(Settlement::count).sum(), moreCredit);
        peer.tell(new LinkFrame.Consumed(open.link(), settlements, moreCredit));
    }

    private void answered(int messages, int moreCredit) {
        memory.answer(messages);
        handle.addSettled(messages);
        handle.addCredit(moreCredit);
    }

    @Override
    void take(LinkFrame.OfLink frame, @Nullable Transaction transaction) {
        check(inlet != null, "it is used before it is opened");
        Inlet destination = requireNonNull(inlet);
        if (frame instanceof LinkFrame.Send send) {
            send(send, destination, transaction);
        } else if (frame instanceof LinkFrame.Reserve reserve) {
            memory.ask(reserve.bytes());
        } else {
            check(frame instanceof LinkFrame.ClientLost, "it is a publisher's");
            destination.noteClientLost();
        }
    }

    /** After a failover, a client still spends the credit that an earlier leader gave it. */
    private void send(LinkFrame.Send send, Inlet destination, @Nullable Transaction transaction) {
        List<Message> messages = send.messages();
        check(open.numbering() != null || messages.size() <= handle.credit(), "messages are beyond its credit");
        handle.addMessages(messages.size());
        memory.arrive(messages, transaction == null && destination.chargesMemory());
        if (transaction != null) {
            destination.send(messages, transaction);
        } else if (!messages.isEmpty()) {
            firstUnanswered = send.firstUnanswered();
            destination.send(messages);
        }
    }

    @Override
    void detach(EndCause cause, long firstUnsent) {
        requireNonNull(inlet).detach(cause);
    }

    @Override
    void release() {
        memory.close();
    }
}
