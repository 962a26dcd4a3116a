package io.trunkline.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.jspecify.annotations.Nullable;

/**
 * The listener's side of one transaction: its size, its memory, and the order of its end. One that has failed keeps its
 * work until it is discharged or times out. Otherwise its consumers would get the same events again and again.
 */
final class OpenTransaction {
    private static final System.Logger LOG = System.getLogger(OpenTransaction.class.getName());

    final CoordinatorLink control;
    final HeldMessages held = new HeldMessages();

    private final Connection connection;
    private final Shared shared;
    private final Binary id;
    private final BrokerServices depot;

    /** Those that may have settlements for it which they have not passed on. */
    private final Set<ConsumerOutcomes> consumers = new LinkedHashSet<>();

    /** Those with deliveries that have an outcome in it, and that the client has left unsettled. */
    private final Set<Session> provisional = new LinkedHashSet<>();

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

    OpenTransaction(CoordinatorLink control, Binary id, BrokerServices depot) {
        this.control = control;
        this.id = id;
        this.depot = depot;
        work = depot.begin();
        connection = control.connection;
        shared = connection.shared;
    }

    Transaction work() {
        return work;
    }

    boolean takesMessages() {
        return !ended && !timedOut;
    }

    /** For a message that comes after it has failed or ended. */
    LinkError refusal() {
        return Transactions.rolledBack(failure == null ? "its control link has ended" : failure.description());
    }

    /** Whether the stores have been told to commit or to roll back. */
    boolean isEnded() {
        return ended;
    }

    DeliveryState state(DeliveryState outcome) {
        return new TransactionalState().setTxnId(id).setOutcome((org.apache.qpid.protonj2.types.messaging.Outcome)
                outcome);
    }

    void fail(LinkError reason) {
        failure = failure == null ? reason : failure;
    }

    void failForClosedLink() {
        fail(LinkError.stopped("some of its work came on a link that had ended"));
    }

    /** Counts a message, or returns why it cannot be part of this. */
    @Nullable
    LinkError post(long bytes) {
        if (ended || failure != null) {
            return refusal();
        }
        if (postedBytes + bytes > shared.limits().transactionBytes()) {
            return tooLarge(shared.limits().transactionBytes() + " bytes (MaxTransactionBytes)");
        }
        LinkError excess = count(1);
        if (excess != null) {
            return excess;
        }
        LinkError noRoom = connection.transactions.reserve(bytes);
        if (noRoom != null) {
            return noRoom;
        }
        postedBytes += bytes;
        unanswered++;
        return null;
    }

    private @Nullable LinkError count(int more) {
        // Qpid JMS always has a transaction declared, however long it is idle, so the time runs from the first work.
        if (deadline == null && !ended && shared.limits().transactionTimeoutMillis() > 0) {
            deadline = connection.wire.after(shared.limits().transactionTimeoutMillis(), this::timeOut);
        }
        operations += more;
        int most = shared.limits().transactionOperations();
        return operations > most ? tooLarge(most + " sends and acknowledgements (MaxTransactionOperations)") : null;
    }

    /** What the client settles in it later goes to a new transaction of the stores, which can only be rolled back too. */
    private void timeOut() {
        deadline = null;
        String reason = "it was open for more than " + shared.limits().transactionTimeoutMillis()
                + " ms (TransactionTimeoutMillis); commit sooner, or raise that limit";
        fail(new LinkError(Transactions.TIMEOUT, reason));
        if (!timedOut) {
            timedOut = true;
            shared.figures().timedOutTransactions.increment();
            LOG.log(
                    Level.WARNING,
                    () -> "Rolled back a transaction of client '"
                            + connection.caller().description() + "': " + reason);
        }
        passSettlements();
        connection.wire.when(work.rollBack(EndCause.NODE), (done, thrown) -> {});
        work = depot.begin();
        freeMemory();
    }

    private static LinkError tooLarge(String limit) {
        return LinkError.overLimit("a transaction may have " + limit + "; commit more often");
    }

    /** Messages have had their receipts. The bytes that a store keeps for them move here from the session's window. */
    void posted(int count, long keptBytes) {
        unanswered -= count;
        if (takesMessages()) {
            shared.memory().charge(keptBytes);
            chargedBytes += keptBytes;
        }
        if (!ended && unanswered == 0) {
            conclude();
        }
    }

    /** Counts settled deliveries, and returns the limit that they pass, if any. */
    @Nullable
    LinkError retire(ConsumerOutcomes consumer, int count) {
        consumers.add(consumer);
        LinkError excess = count(count);
        if (excess != null) {
            fail(excess);
        }
        return excess;
    }

    void markedIn(Session session) {
        provisional.add(session);
    }

    /** The answer comes after the outcomes of all its messages. */
    void commit(Consumer<WriteOutcome> answer) {
        committer = answer;
        if (unanswered == 0) {
            conclude();
            return;
        }
        cancelDeadline();
        int millis = shared.limits().memoryWaitMillis();
        deadline = connection.wire.after(millis, () -> {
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
        Map<Session, List<Unsettled.Retired>> retired = new LinkedHashMap<>();
        if (failure == null) {
            provisional.forEach(session -> retired.put(session, session.unsettled.retire(this)));
        }
        LinkError failed = failure;
        if (failed != null) {
            rollBack(EndCause.NODE, () -> tell(retired, WriteOutcome.refused(failed), answer));
            return;
        }
        end();
        // The answer waits for the held messages, so that nothing which the client sends next can overtake them.
        connection.wire.when(work.commit(), (outcome, thrown) -> {
            if (requireNonNull(outcome).isAccepted() && !held.isEmpty()) {
                connection.wire.when(
                        held.send(connection), (whole, unused) -> tell(retired, requireNonNull(whole), answer));
            } else {
                tell(retired, outcome, answer);
            }
        });
    }

    private void tell(
            Map<Session, List<Unsettled.Retired>> retired, WriteOutcome outcome, Consumer<WriteOutcome> answer) {
        free();
        retired.forEach((session, runs) -> {
            for (Unsettled.Retired run : runs) {
                switch (outcome.kind()) {
                    case ACCEPTED -> session.settle(run.first(), run.end(), run.outcome());
                    case REFUSED -> session.settle(run.first(), run.end(), Outcome.INTERRUPTED);
                    case UNKNOWN -> run.link().close(outcome.error());
                }
            }
            session.change();
            session.unblock();
        });
        answer.accept(
                outcome.kind() == WriteOutcome.Kind.REFUSED
                        ? WriteOutcome.refused(connection.transactions.refusedCommit(outcome.error()))
                        : outcome);
    }

    void rollBack(EndCause cause) {
        rollBack(cause, () -> {});
    }

    /** Deliveries that the client has not settled stay its own, without an outcome. */
    void rollBack(EndCause cause, Runnable then) {
        end();
        // Once the node has failed it, the client has no choice.
        connection.wire.when(work.rollBack(failure == null ? cause : EndCause.NODE), (done, thrown) -> then.run());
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
        consumers.forEach(ConsumerOutcomes::pass);
        consumers.clear();
    }

    private void free() {
        freeMemory();
        connection.transactions.finished(this);
    }

    private void freeMemory() {
        held.drop();
        shared.memory().charge(-chargedBytes);
        chargedBytes = 0;
        connection.transactions.unreserve(postedBytes);
        postedBytes = 0;
    }
}
