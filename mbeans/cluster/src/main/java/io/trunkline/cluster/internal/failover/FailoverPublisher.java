package io.trunkline.cluster.internal.failover;

import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each message until it has its outcome, and sends it again to the next leader, who recognises those that are stored.
 * It does so after its client has gone, too.
 */
final class FailoverPublisher extends FailoverLink implements Publisher.Inlet {
    private static final System.Logger LOG = System.getLogger(FailoverPublisher.class.getName());
    private static final LinkError LINK_ENDED = LinkError.stopped("some of its work came on a link that had ended");

    private final Publisher client;
    private final Function<Transaction, FailoverTransaction> transactions;
    private final long identity;
    private final PublishQueues.PublishQueue queue;
    private final Deque<PublishBatch> unanswered = new ArrayDeque<>();
    /** The number of the first unanswered message outside a transaction. */
    private long firstNumber;

    private EndCause endCause = EndCause.NODE;
    private int clientCredit;
    /** Negative while the client spends what an earlier leader gave. */
    private int leaderCredit;

    FailoverPublisher(
            LinkContext context,
            long number,
            Attach request,
            Publisher client,
            Map<Long, FailoverLink> links,
            Function<Transaction, FailoverTransaction> transactions,
            PublishQueues.PublishQueue queue) {
        super(context, number, request, client, links);
        this.transactions = transactions;
        this.client = client;
        identity = context.random.nextLong(1, Long.MAX_VALUE);
        this.queue = queue;
    }

    @Override
    void attachClient() {
        client.attached(this);
    }

    @Override
    GatewayFrame.Open opening(boolean mayCreate, long formerStoreKey) {
        return new GatewayFrame.Open(
                number,
                request,
                mayCreate,
                formerStoreKey,
                new Publisher.Numbering(identity, firstNumber),
                new long[0],
                new long[0]);
    }

    @Override
    void resume(long position) {
        leaderCredit -= unanswered.stream()
                .filter(batch -> batch.outcome == null)
                .mapToInt(batch -> batch.messages.size())
                .sum();
        tellOfLostClient();
        proceed();
    }

    @Override
    void interrupt() {
        leaderCredit = 0;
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
        if (!isDetached()) {
            answerWhatIsInDoubt(reason);
        }
        long messages =
                unanswered.stream().mapToLong(batch -> batch.messages.size()).sum();
        if (isDetached() && messages > 0) {
            LOG.log(
                    Level.WARNING,
                    () -> messages + " messages for '" + request.address()
                            + "', whose publisher left before they were accepted, may not be stored: " + reason);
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
    void receive(GatewayFrame.OfLink frame) {
        if (frame instanceof GatewayFrame.Update update) {
            leaderCredit += update.credit();
            update(update.receipts());
        } else {
            queue.reserved(this);
        }
    }

    @Override
    public void send(List<Message> messages) {
        uplink.execute(() -> enqueue(messages, null));
    }

    @Override
    public boolean sendsInTransactions() {
        return true;
    }

    @Override
    public void send(List<Message> messages, Transaction transaction) {
        FailoverTransaction work = transactions.apply(transaction);
        uplink.execute(() -> enqueue(messages, work));
    }

    private void enqueue(List<Message> messages, @Nullable FailoverTransaction transaction) {
        if (gone.isDone()) {
            Optional.ofNullable(transaction).ifPresent(it -> it.doom(LINK_ENDED));
            return;
        }
        clientCredit -= messages.size();
        leaderCredit -= isOpen() ? messages.size() : 0;
        PublishBatch last = unanswered.peekLast();
        PublishBatch batch =
                last != null && Objects.equals(last.transaction, transaction) && queue.isOpenEnded(last) ? last : null;
        for (Message message : messages) {
            while (batch == null || !batch.add(message)) {
                Optional.ofNullable(batch).ifPresent(this::charge);
                batch = beginBatch(transaction);
            }
        }
        Optional.ofNullable(batch).ifPresent(this::charge);
        proceed();
    }

    private PublishBatch beginBatch(@Nullable FailoverTransaction transaction) {
        var batch = new PublishBatch(this, transaction);
        unanswered.add(batch);
        queue.add(batch);
        if (transaction != null) {
            transaction.countUnsent(1);
        }
        return batch;
    }

    /** A listener charges for the messages of a client that is attached. Nobody does for an application in the node. */
    private void charge(PublishBatch batch) {
        boolean alone = isDetached() || request.caller().user().equals(Caller.NODE);
        setCharge(batch, batch.paddingBytes + (alone ? batch.bytes : 0));
    }

    private void setCharge(PublishBatch batch, long bytes) {
        if (bytes != batch.chargedBytes) {
            context.memory.charge(bytes - batch.chargedBytes);
            batch.chargedBytes = bytes;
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
    }

    void reserve(PublishBatch batch) {
        uplink.tell(new GatewayFrame.Reserve(number, batch.bytes));
    }

    void cancelReservation() {
        uplink.tell(new GatewayFrame.Send(number, GatewayFrame.NO_TRANSACTION, firstNumber, List.of()));
    }

    void forward(PublishBatch batch) {
        FailoverTransaction transaction = batch.transaction;
        long work = transaction == null ? GatewayFrame.NO_TRANSACTION : transaction.enlist();
        uplink.tell(new GatewayFrame.Send(number, work, firstNumber, batch.messages));
        batch.sent = true;
        batch.inFlight = true;
        if (transaction != null) {
            transaction.countUnsent(-1);
        }
    }

    /** For a transaction that cannot commit, which then tells the client of the loss. */
    void drop(PublishBatch batch) {
        answer(batch, WriteOutcome.ACCEPTED);
    }

    /** An earlier leader with more memory may have stored it. Only the link's end can then tell the truth. */
    void refuseAsTooLarge(PublishBatch batch, long largestBytes) {
        LinkError error =
                LinkError.overLimit("a message for '" + request.address() + "' is larger than the " + largestBytes
                        + " bytes that fit the memory of " + uplink.leader()
                        + ", which leads the clustered stores; give every voter a larger heap");
        if (batch.sent) {
            uplink.tell(new GatewayFrame.Detach(number, EndCause.NODE, 0));
            close(error);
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
        leaderCredit += batch.messages.size();
        update(List.of());
    }

    private void update(List<Publisher.Receipt> fromLeader) {
        List<Publisher.Receipt> receipts = new ArrayList<>();
        addOwnReceipts(receipts);
        for (Publisher.Receipt receipt : fromLeader) {
            retire(receipt.count());
            receipts.add(receipt);
            addOwnReceipts(receipts);
        }
        int granted = Math.max(0, leaderCredit - clientCredit);
        clientCredit += granted;
        if (!isDetached() && (granted > 0 || !receipts.isEmpty())) {
            client.update(receipts, granted);
        } else if (isDetached() && unanswered.isEmpty()) {
            uplink.tell(new GatewayFrame.Detach(number, endCause, 0));
            end();
        }
    }

    private void addOwnReceipts(List<Publisher.Receipt> receipts) {
        for (PublishBatch batch; (batch = unanswered.peek()) != null && batch.outcome != null; ) {
            receipts.add(new Publisher.Receipt(batch.messages.size(), 0, batch.outcome));
            free(unanswered.remove());
        }
    }

    /** No receipt spans two batches. */
    private void retire(int count) {
        PublishBatch batch = unanswered.element();
        firstNumber += batch.transaction == null ? count : 0;
        batch.messages = batch.messages.subList(count, batch.messages.size());
        if (batch.messages.isEmpty()) {
            free(unanswered.remove());
        }
    }

    @Override
    public void skip(int messages) {
        uplink.execute(() -> {
            clientCredit -= messages;
            if (isOpen()) {
                update(List.of());
            }
        });
    }

    @Override
    public void detach(EndCause cause) {
        uplink.execute(() -> {
            leave();
            endCause = cause;
            unanswered.forEach(this::charge);
            tellOfLostClient();
            proceed();
        });
    }

    /** The link stays for its unanswered messages, which the client may send again through another node. */
    private void tellOfLostClient() {
        if (isOpen() && isDetached() && endCause != EndCause.CLIENT_REQUEST && !unanswered.isEmpty()) {
            uplink.tell(new GatewayFrame.ClientLost(number));
        }
    }
}
