package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.link.ByteWindow;
import io.trunkline.peering.spi.link.HeapFootprint;
import io.trunkline.security.spi.Caller;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each message until it has its outcome. After a failover it sends those again, and the next peer recognises the ones that
 * are stored. It does so after its client has gone, too.
 */
final class CarriedPublisher extends OutgoingLink implements Publisher.Inlet {
    private static final System.Logger LOG = System.getLogger(CarriedPublisher.class.getName());

    private static final LinkError LINK_ENDED = LinkError.stopped("some of its work came on a link that had ended");

    private final Publisher client;
    private final Function<Transaction, CarriedTransaction> transactions;
    private final long identity;
    private final PublishQueues.PublishQueue queue;
    private final Deque<PublishBatch> unanswered = new ArrayDeque<>();
    private final ByteWindow window;
    private final AtomicLong chargedBytes = new AtomicLong();
    /** The number of the first unanswered message outside a transaction. */
    private long firstNumber;

    private EndCause endCause = EndCause.NODE;
    private boolean settledByConsumers;
    private boolean detachSent;
    private int clientCredit;
    /** Negative while the client spends what an earlier peer gave. */
    private int peerCredit;

    CarriedPublisher(
            Origin origin,
            Publisher client,
            Function<Transaction, CarriedTransaction> transactions,
            PublishQueues.PublishQueue queue) {
        super(origin, client::closed);
        this.transactions = transactions;
        this.client = client;
        identity = context.randomNumbers.getAsLong();
        this.queue = queue;
        window = new ByteWindow(context.memory.own);
    }

    @Override
    void attachClient() {
        client.attached(this);
    }

    @Override
    LinkFrame.Open opening(boolean mayCreate, long formerStoreKey) {
        return new LinkFrame.Open(
                number,
                LinkFrame.Role.PUBLISH,
                request,
                target,
                mayCreate,
                formerStoreKey,
                resumes() ? new Publisher.Numbering(identity, firstNumber) : null,
                new long[0],
                new long[0]);
    }

    @Override
    void resume(long position) {
        peerCredit -= unanswered.stream()
                .filter(batch -> batch.outcome == null)
                .mapToInt(batch -> batch.messages.size())
                .sum();
        tellOfLostClient();
        proceed();
    }

    @Override
    void interrupt() {
        peerCredit = 0;
        queue.forgetReservation(this);
        for (PublishBatch batch : unanswered) {
            if (batch.inFlight) {
                batch.inFlight = false;
                batch.inDoubt = true;
                queue.retry(batch);
            }
        }
    }

    @Override
    void abandon(String reason) {
        int messages = unanswered.stream()
                .mapToInt(batch -> batch.messages.size() - batch.consumed.cardinality())
                .sum();
        context.peer.dropped(request.address(), messages);
        if (!isDetached() && target != null && target.routedAddress()) {
            settleWhatIsLeft();
        } else if (!isDetached()) {
            answerWhatIsInDoubt(reason);
        }
        if (isDetached() && messages > 0) {
            LOG.log(
                    Level.WARNING,
                    () -> messages + " messages for '" + request.address()
                            + "', whose publisher left before they were accepted, may not be stored: " + reason);
        }
    }

    /** Only a routed address's sender hears this. A store may have what it has not answered. */
    private void settleWhatIsLeft() {
        var left = new Settlements();
        for (PublishBatch batch : unanswered) {
            Outcome outcome = batch.sent ? Outcome.INTERRUPTED : Outcome.RELEASED;
            IntStream.range(0, batch.messages.size())
                    .filter(place -> !batch.consumed.get(place))
                    .forEach(place -> left.add(batch.first + place, 1, outcome, null));
        }
        if (!left.isEmpty()) {
            client.settled(left.take(), 0);
        }
    }

    /** A client takes the end of a link whose store is gone for a refusal of all that has no receipt. */
    private void answerWhatIsInDoubt(String reason) {
        List<Publisher.Receipt> receipts = unanswered.stream()
                .takeWhile(batch -> batch.inDoubt || batch.outcome != null)
                .map(batch -> new Publisher.Receipt(
                        batch.messages.size(), 0, batch.outcome == null ? WriteOutcome.unknown(reason) : batch.outcome))
                .toList();
        if (!receipts.isEmpty()) {
            client.update(receipts, 0);
        }
    }

    @Override
    void release() {
        for (PublishBatch batch : unanswered) {
            if (batch.transaction != null && !batch.sent && batch.outcome == null) {
                batch.transaction.doom(LINK_ENDED);
            }
            free(batch);
        }
        unanswered.clear();
        queue.leave(this);
    }

    @Override
    void receive(LinkFrame.OfLink frame) {
        if (frame instanceof LinkFrame.Update update) {
            check(
                    update.credit() >= 0 && (update.receipts().isEmpty() || !settledByConsumers),
                    "it has a wrong update");
            peerCredit += update.credit();
            update(update.receipts());
        } else if (frame instanceof LinkFrame.Consumed consumed) {
            check(consumed.credit() >= 0 && firstNumber == 0, "it has both receipts and settlements");
            settledByConsumers = true;
            consumed.settlements().forEach(this::retire);
            peerCredit += consumed.credit();
            if (!isDetached()) {
                client.settled(consumed.settlements(), grant());
            }
        } else if (frame instanceof LinkFrame.Synced && detachSent) {
            end();
        } else {
            queue.reserved(this);
        }
        finishIfDone();
    }

    @Override
    public void send(List<Message> messages) {
        // The sender may have freed its own charge already, and the batches take this one over only on the lane.
        long bytes = resumes() ? 0 : HeapFootprint.nominal(messages);
        addCharge(bytes);
        context.execute(() -> {
            addCharge(-bytes);
            enqueue(messages, null);
        });
    }

    /** So that a link whose far consumer is slow holds up no other link of its connection. */
    @Override
    public boolean chargesMemory() {
        return !resumes() && window.isKept(chargedBytes.get());
    }

    /** The listener holds what is sent to a temporary store, so that a reply can go with work on any other node. */
    @Override
    public boolean sendsInTransactions() {
        return isTransactional() && !request.address().startsWith(AddressSpace.DYNAMIC_PREFIX);
    }

    @Override
    public void send(List<Message> messages, Transaction transaction) {
        CarriedTransaction work = transactions.apply(transaction);
        context.execute(() -> enqueue(messages, work));
    }

    private void enqueue(List<Message> messages, @Nullable CarriedTransaction transaction) {
        if (hasEnded()) {
            Optional.ofNullable(transaction).ifPresent(it -> it.doom(LINK_ENDED));
            context.peer.dropped(request.address(), messages.size());
            return;
        }
        clientCredit -= messages.size();
        peerCredit -= isOpen() ? messages.size() : 0;
        PublishBatch last = unanswered.peekLast();
        PublishBatch batch =
                last != null && Objects.equals(last.transaction, transaction) && queue.isOpenEnded(last) ? last : null;
        long next = handle.messages();
        handle.addMessages(messages.size());
        for (Message message : messages) {
            while (batch == null || !batch.add(message)) {
                Optional.ofNullable(batch).ifPresent(this::charge);
                batch = beginBatch(transaction, next);
            }
            next++;
            window.used(HeapFootprint.nominal(message));
        }
        Optional.ofNullable(batch).ifPresent(this::charge);
        proceed();
    }

    private PublishBatch beginBatch(@Nullable CarriedTransaction transaction, long first) {
        var batch = new PublishBatch(this, transaction, first);
        unanswered.add(batch);
        queue.add(batch);
        if (transaction != null) {
            transaction.countUnsent(1);
        }
        return batch;
    }

    /** A listener charges for the messages of a client that is attached. Nobody does for an application in the node. */
    private void charge(PublishBatch batch) {
        boolean alone = isDetached()
                || request.caller().user().equals(Caller.NODE)
                || (!resumes() && batch.transaction == null);
        setCharge(batch, batch.paddingBytes + (alone ? batch.bytes : 0));
    }

    private void setCharge(PublishBatch batch, long bytes) {
        addCharge(bytes - batch.chargedBytes);
        batch.chargedBytes = bytes;
    }

    private void addCharge(long bytes) {
        if (bytes != 0) {
            context.memory.own.charge(bytes);
            chargedBytes.addAndGet(bytes);
        }
    }

    private void free(PublishBatch batch) {
        setCharge(batch, 0);
        queue.release(batch);
    }

    private void proceed() {
        queue.send();
        if (isOpen()) {
            update(List.of());
        }
        finishIfDone();
    }

    void reserve(PublishBatch batch) {
        context.tell(new LinkFrame.Reserve(number, batch.bytes));
    }

    void cancelReservation() {
        context.tell(new LinkFrame.Send(number, LinkFrame.NO_TRANSACTION, firstNumber, List.of()));
    }

    void forward(PublishBatch batch) {
        CarriedTransaction transaction = batch.transaction;
        long work = transaction == null ? LinkFrame.NO_TRANSACTION : transaction.enlist();
        context.tell(new LinkFrame.Send(number, work, firstNumber, batch.messages));
        batch.sent = true;
        batch.inFlight = true;
        if (transaction != null) {
            transaction.countUnsent(-1);
        }
        finishIfDone();
    }

    /** For a transaction that cannot commit, which then tells the client of the loss. */
    void drop(PublishBatch batch) {
        answer(batch, WriteOutcome.ACCEPTED);
    }

    /** Only the link's end can tell the truth if an earlier peer with more memory may have stored it, or if no store gives receipts. */
    void refuseAsTooLarge(PublishBatch batch, long largestBytes) {
        LinkError error = LinkError.overLimit("a message for '" + request.address() + "' is larger than the "
                + largestBytes + " bytes that fit the memory of " + context.peer.heapAdvice());
        if (batch.sent || !isTransactional()) {
            abort(error);
            return;
        }
        if (batch.transaction != null) {
            batch.transaction.doom(error);
        } else if (isDetached()) {
            LOG.log(Level.WARNING, () -> "dropped after its publisher had left: " + error.description());
        }
        answer(batch, WriteOutcome.refused(error));
    }

    private void answer(PublishBatch batch, WriteOutcome outcome) {
        batch.outcome = outcome;
        peerCredit += batch.messages.size();
        update(List.of());
        finishIfDone();
    }

    private void update(List<Publisher.Receipt> fromPeer) {
        List<Publisher.Receipt> receipts = new ArrayList<>();
        addOwnReceipts(receipts);
        fromPeer.forEach(receipt -> retire(receipt, receipts));
        receipts.forEach(receipt -> handle.addSettled(receipt.count()));
        int granted = grant();
        if (!isDetached() && (granted > 0 || !receipts.isEmpty())) {
            client.update(receipts, granted);
        }
    }

    private int grant() {
        long most = resumes() ? peerCredit : Math.min(peerCredit, window.credit(chargedBytes.get()));
        int granted = (int) Math.max(0, most - clientCredit);
        clientCredit += granted;
        handle.addCredit(granted);
        return granted;
    }

    /** After its client, it stays for what it may have to send again, or else until the peer has all that it has sent. */
    private void finishIfDone() {
        if (!isOpen() || !isDetached()) {
            return;
        }
        if (!detachSent && unanswered.stream().allMatch(it -> !resumes() && (it.sent || it.outcome != null))) {
            detachSent = true;
            context.tell(new LinkFrame.Detach(number, endCause, 0));
        }
        if (unanswered.isEmpty()) {
            end();
        }
    }

    private void addOwnReceipts(List<Publisher.Receipt> receipts) {
        for (PublishBatch batch; (batch = unanswered.peek()) != null && batch.outcome != null; ) {
            receipts.add(new Publisher.Receipt(batch.messages.size(), 0, batch.outcome));
            free(unanswered.remove());
        }
    }

    /** A receipt spans several batches if a router on the way has joined them. */
    private void retire(Publisher.Receipt receipt, List<Publisher.Receipt> receipts) {
        for (int done = 0; done < receipt.count(); ) {
            check(!unanswered.isEmpty() && unanswered.element().inFlight, "a receipt is for messages that await none");
            PublishBatch batch = unanswered.element();
            int count = Math.min(receipt.count() - done, batch.messages.size());
            long firstId = receipt.firstEventId() > 0 ? receipt.firstEventId() + done : receipt.firstEventId();
            receipts.add(count == receipt.count() ? receipt : new Publisher.Receipt(count, firstId, receipt.outcome()));
            done += count;
            firstNumber += batch.transaction == null ? count : 0;
            batch.messages = batch.messages.subList(count, batch.messages.size());
            if (batch.messages.isEmpty()) {
                free(unanswered.remove());
                addOwnReceipts(receipts);
            }
        }
    }

    private void retire(Settlement run) {
        List<PublishBatch> batches = unanswered.stream()
                .takeWhile(batch -> batch.inFlight && batch.first < run.first() + run.count())
                .filter(batch -> batch.first + batch.messages.size() > run.first())
                .toList();
        check(
                batches.stream().mapToInt(batch -> batch.unconsumedIn(run)).sum() == run.count(),
                "a settlement is for messages that await none");
        handle.addSettled(run.count());
        for (PublishBatch batch : batches) {
            if (batch.consume(run)) {
                unanswered.remove(batch);
                free(batch);
            } else {
                charge(batch);
            }
        }
    }

    @Override
    public void skip(int messages) {
        context.execute(() -> {
            clientCredit -= messages;
            handle.addCredit(-messages);
            if (isOpen()) {
                update(List.of());
            }
        });
    }

    @Override
    public void detach(EndCause cause) {
        context.execute(() -> {
            leave();
            endCause = cause;
            unanswered.forEach(this::charge);
            tellOfLostClient();
            proceed();
        });
    }

    /** The link stays for its unanswered messages, which the client may send again through another node. */
    private void tellOfLostClient() {
        if (resumes() && isOpen() && isDetached() && endCause != EndCause.CLIENT_REQUEST && !unanswered.isEmpty()) {
            context.tell(new LinkFrame.ClientLost(number));
        }
    }
}
