package io.trunkline.amqp.internal.transaction;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.amqp.internal.login.ClientIdentity;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.jspecify.annotations.Nullable;

/**
 * The listener's side of one transaction: its size, its memory, and the order of its end. One that has failed keeps its
 * work until it is discharged or times out. Otherwise its consumers would get the same events again and again.
 */
public final class OpenTransaction {
    private static final System.Logger LOG = System.getLogger(OpenTransaction.class.getName());

    /** A consumer's settlements, which it gathers during a batch. */
    public interface PendingSettlements {
        /** Hands them to the destination now. */
        void pass();
    }

    /** A session's deliveries that have an outcome in a transaction, and that the client has left unsettled. */
    public interface MarkedDeliveries {
        /** Settles them in the transaction. The result is told how the commit ends. */
        Consumer<WriteOutcome> retire(OpenTransaction transaction);
    }

    final ControlLink control;
    private final HeldMessages held;

    private final ConnectionExecutor executor;
    private final ClientIdentity client;
    private final ListenerLimits limits;
    private final TransactionMemory memory;
    private final LongAdder timeouts;
    private final Consumer<OpenTransaction> finished;
    private final Binary id;
    private final BrokerServices stores;

    /** Those that may have settlements for it which they have not passed on. */
    private final Set<PendingSettlements> consumers = new LinkedHashSet<>();

    private final Set<MarkedDeliveries> provisional = new LinkedHashSet<>();

    private Transaction work;
    private long operations;
    private long postedBytes;
    private long chargedBytes;
    private int unanswered;
    private @Nullable LinkError failure;

    /** Hears the result of a commit that waits for receipts. */
    private @Nullable Consumer<WriteOutcome> committer;

    /** Its timeout, and from the discharge on the end of the wait for receipts. */
    private @Nullable Future<?> deadline;

    private boolean timedOut;
    private boolean ended;

    OpenTransaction(
            ControlLink control,
            Binary id,
            BrokerServices stores,
            ConnectionExecutor executor,
            ClientIdentity client,
            ListenerLimits limits,
            TransactionMemory memory,
            HeldMessages held,
            LongAdder timeouts,
            Consumer<OpenTransaction> finished) {
        this.control = control;
        this.id = id;
        this.stores = stores;
        this.executor = executor;
        this.client = client;
        this.limits = limits;
        this.memory = memory;
        this.held = held;
        this.timeouts = timeouts;
        this.finished = finished;
        work = stores.begin();
    }

    public Transaction work() {
        return work;
    }

    public boolean takesMessages() {
        return !ended && !timedOut;
    }

    /** For a message that comes after it has failed or ended. */
    public LinkError refusal() {
        return TransactionErrors.rolledBack(failure == null ? "its control link has ended" : failure.description());
    }

    /** Whether the stores have been told to commit or to roll back. */
    public boolean isEnded() {
        return ended;
    }

    public DeliveryState state(DeliveryState outcome) {
        return new TransactionalState().setTxnId(id).setOutcome((org.apache.qpid.protonj2.types.messaging.Outcome)
                outcome);
    }

    public void fail(LinkError reason) {
        failure = failure == null ? reason : failure;
    }

    public void failForClosedLink() {
        fail(LinkError.stopped("some of its work came on a link that had ended"));
    }

    /** Counts a message, or returns why it cannot be part of this. */
    public @Nullable LinkError post(long bytes) {
        if (ended || failure != null) {
            return refusal();
        }
        if (postedBytes + bytes > limits.transactionBytes()) {
            return tooLarge(limits.transactionBytes() + " bytes (MaxTransactionBytes)");
        }
        LinkError excess = count(1);
        if (excess != null) {
            return excess;
        }
        LinkError noRoom = memory.reserve(bytes);
        if (noRoom != null) {
            return noRoom;
        }
        postedBytes += bytes;
        unanswered++;
        return null;
    }

    /** Keeps a message for another node's temporary store until the commit. Returns false for any other address. */
    public boolean hold(String address, Message message) {
        if (!HeldMessages.canHoldFor(address)) {
            return false;
        }
        held.add(address, message);
        return true;
    }

    private @Nullable LinkError count(int more) {
        // Qpid JMS always has a transaction declared, however long it is idle, so the time runs from the first work.
        if (deadline == null && !ended && limits.transactionTimeoutMillis() > 0) {
            deadline = executor.after(limits.transactionTimeoutMillis(), this::timeOut);
        }
        operations += more;
        int most = limits.transactionOperations();
        return operations > most ? tooLarge(most + " sends and acknowledgements (MaxTransactionOperations)") : null;
    }

    /** What the client settles in it later goes to a new transaction of the stores, which can only be rolled back too. */
    private void timeOut() {
        deadline = null;
        String reason = "it was open for more than " + limits.transactionTimeoutMillis()
                + " ms (TransactionTimeoutMillis); commit sooner, or raise that limit";
        fail(new LinkError(TransactionErrors.TIMEOUT, reason));
        if (!timedOut) {
            timedOut = true;
            timeouts.increment();
            LOG.log(
                    Level.WARNING,
                    () -> "Rolled back a transaction of client '"
                            + client.caller().description() + "': " + reason);
        }
        passSettlements();
        executor.when(work.rollBack(EndCause.NODE), (done, thrown) -> {});
        work = stores.begin();
        freeMemory();
    }

    private static LinkError tooLarge(String limit) {
        return LinkError.overLimit("a transaction may have " + limit + "; commit more often");
    }

    /** Messages have had their receipts. The bytes that a store keeps for them move here from the session's window. */
    public void posted(int count, long keptBytes) {
        unanswered -= count;
        if (takesMessages()) {
            memory.charge(keptBytes);
            chargedBytes += keptBytes;
        }
        if (!ended && unanswered == 0) {
            conclude();
        }
    }

    /** Counts settled deliveries, and returns the limit that they pass, if any. */
    public @Nullable LinkError retire(PendingSettlements consumer, int count) {
        consumers.add(consumer);
        LinkError excess = count(count);
        if (excess != null) {
            fail(excess);
        }
        return excess;
    }

    public void markedIn(MarkedDeliveries session) {
        provisional.add(session);
    }

    /** The answer comes after the outcomes of all its messages. */
    public void commit(Consumer<WriteOutcome> answer) {
        committer = answer;
        if (unanswered == 0) {
            conclude();
            return;
        }
        cancelDeadline();
        int millis = limits.memoryWaitMillis();
        deadline = executor.after(millis, () -> {
            fail(LinkError.overLimit("a destination has had no room for one of its messages for " + millis + " ms"));
            conclude();
        });
    }

    private void conclude() {
        Consumer<WriteOutcome> answer = committer;
        committer = null;
        if (answer == null) {
            return;
        }
        List<Consumer<WriteOutcome>> retired = new ArrayList<>();
        if (failure == null) {
            provisional.forEach(session -> retired.add(session.retire(this)));
        }
        LinkError failed = failure;
        if (failed != null) {
            rollBack(EndCause.NODE, () -> tell(retired, WriteOutcome.refused(failed), answer));
            return;
        }
        end();
        // The answer waits for the held messages, so that nothing which the client sends next can overtake them.
        executor.when(work.commit(), (outcome, thrown) -> {
            if (requireNonNull(outcome).isAccepted() && !held.isEmpty()) {
                executor.when(held.send(), (whole, unused) -> tell(retired, requireNonNull(whole), answer));
            } else {
                tell(retired, outcome, answer);
            }
        });
    }

    private void tell(List<Consumer<WriteOutcome>> retired, WriteOutcome outcome, Consumer<WriteOutcome> answer) {
        free();
        retired.forEach(deliveries -> deliveries.accept(outcome));
        answer.accept(
                outcome.kind() == WriteOutcome.Kind.REFUSED
                        ? WriteOutcome.refused(TransactionErrors.refusedCommit(outcome.error(), client.isQpidJms()))
                        : outcome);
    }

    public void rollBack(EndCause cause) {
        rollBack(cause, () -> {});
    }

    /** Deliveries that the client has not settled stay its own, without an outcome. */
    public void rollBack(EndCause cause, Runnable then) {
        end();
        // Once the node has failed it, the client has no choice.
        executor.when(work.rollBack(failure == null ? cause : EndCause.NODE), (done, thrown) -> then.run());
        free();
    }

    /** Nobody waits for its outcome any more. */
    void abandon() {
        if (ended) {
            free();
        } else {
            rollBack(EndCause.NODE);
        }
    }

    private void end() {
        cancelDeadline();
        passSettlements();
        provisional.clear();
        ended = true;
    }

    private void cancelDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    private void passSettlements() {
        consumers.forEach(PendingSettlements::pass);
        consumers.clear();
    }

    private void free() {
        freeMemory();
        finished.accept(this);
    }

    private void freeMemory() {
        held.drop();
        memory.charge(-chargedBytes);
        chargedBytes = 0;
        memory.unreserve(postedBytes);
        postedBytes = 0;
    }
}
