package io.trunkline.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.qpid.protonj2.types.Binary;
import org.jspecify.annotations.Nullable;

/** A connection's transactions from their declare to their discharge. Any of its sessions may work in them. */
final class Transactions {
    static final LinkError UNKNOWN_ID = new LinkError(
            "amqp:transaction:unknown-id", "this connection has no open transaction of that id; declare a new one");

    static final String TIMEOUT = "amqp:transaction:timeout";

    private final Connection connection;
    private final Map<Long, OpenTransaction> open = new HashMap<>();
    private final Map<CoordinatorLink, Set<Long>> byControlLink = new HashMap<>();

    /** Those that are open or being discharged. */
    private final Set<OpenTransaction> unfinished = new HashSet<>();

    private long lastId;
    private long reservedBytes;

    Transactions(Connection connection) {
        this.connection = connection;
    }

    static LinkError rolledBack(String reason) {
        return new LinkError("amqp:transaction:rollback", "the transaction was rolled back: " + reason);
    }

    /**
     * Qpid JMS 2.10 reports the specified condition as a transaction in doubt, and any other as one that was rolled back.
     */
    LinkError refusedCommit(LinkError cause) {
        LinkError specified = rolledBack(cause.description());
        if (!connection.isQpidJms() && !cause.condition().equals(TIMEOUT)) {
            return specified;
        }
        boolean same = cause.condition().equals(specified.condition());
        return new LinkError(same ? "amqp:precondition-failed" : cause.condition(), specified.description());
    }

    Binary declare(CoordinatorLink control) throws Refusal {
        Shared shared = connection.shared;
        BrokerServices depot =
                shared.addresses().depot().orElseThrow(() -> new Refusal(Refusal.noBroker("a transaction")));
        if (!Figures.admit(shared.figures().transactions, shared.limits().transactions())) {
            throw new Refusal(
                    Connection.overLimit(shared.limits().transactions() + " open transactions (MaxTransactions)")
                            .error());
        }
        var id = new Binary(ByteBuffer.allocate(Long.BYTES).putLong(++lastId).array());
        var transaction = new OpenTransaction(control, id, depot);
        unfinished.add(transaction);
        open.put(lastId, transaction);
        byControlLink.computeIfAbsent(control, unused -> new LinkedHashSet<>()).add(lastId);
        return id;
    }

    Optional<OpenTransaction> find(@Nullable Binary id) {
        return Optional.ofNullable(open.get(number(id)));
    }

    /** From now on its id is unknown. */
    OpenTransaction take(@Nullable Binary id) throws Refusal {
        OpenTransaction transaction = open.remove(number(id));
        if (transaction == null) {
            throw new Refusal(UNKNOWN_ID);
        }
        requireNonNull(byControlLink.get(transaction.control)).remove(number(id));
        return transaction;
    }

    private static long number(@Nullable Binary id) {
        return id == null || id.getLength() != Long.BYTES
                ? 0
                : ByteBuffer.wrap(id.asByteArray()).getLong();
    }

    /**
     * Returns why there is no room for a message, if there is none. All connections share 3/8 of the memory budget, and
     * each may hold twice what it leaves free. So one alone gets a quarter of the budget, and none can take the last of it.
     */
    @Nullable
    LinkError reserve(long bytes) {
        Shared shared = connection.shared;
        long quarter = shared.memory().limitBytes() / 4;
        long free =
                quarter + (quarter + 1) / 2 - shared.figures().transactionBytes.addAndGet(bytes);
        reservedBytes += bytes;
        if (reservedBytes <= 2 * free) {
            return null;
        }
        long most = Math.max(0, (free + reservedBytes) * 2 / 3);
        unreserve(bytes);
        return LinkError.overLimit("the open transactions of this connection may hold " + most
                + " bytes of the node's memory at present; commit more often, or give the node a larger heap");
    }

    void unreserve(long bytes) {
        reservedBytes -= bytes;
        connection.shared.figures().transactionBytes.addAndGet(-bytes);
    }

    void finished(OpenTransaction transaction) {
        if (unfinished.remove(transaction)) {
            connection.shared.figures().transactions.decrementAndGet();
        }
    }

    boolean awaitsOutcomes() {
        return byControlLink.keySet().stream().anyMatch(CoordinatorLink::awaitsOutcomes);
    }

    /** Before the node closes the connection: Qpid JMS under failover would take a commit without an answer for a rollback. */
    void closeControlLinksInDoubt(String reason) {
        for (CoordinatorLink control : List.copyOf(byControlLink.keySet())) {
            if (control.leavesInDoubt()) {
                control.close(WriteOutcome.unknown(reason).error());
            }
        }
    }

    void rollBackThoseOf(CoordinatorLink control, EndCause cause) {
        for (Long id : byControlLink.getOrDefault(control, Set.of())) {
            OpenTransaction transaction = open.get(id);
            if (transaction != null) {
                transaction.rollBack(cause);
                open.remove(id);
            }
        }
        byControlLink.remove(control);
    }

    /** Comes before links give back what they hold, so that the older deliveries return first. */
    void rollBack(Predicate<Session> ending, EndCause cause) {
        for (CoordinatorLink control : List.copyOf(byControlLink.keySet())) {
            if (ending.test(control.session)) {
                rollBackThoseOf(control, cause);
            }
        }
    }

    /** For a connection that has ended with an error, which may have cut a discharge short. */
    void freeAll() {
        for (OpenTransaction transaction : List.copyOf(unfinished)) {
            transaction.abandon();
        }
    }
}
