package io.trunkline.amqp.internal.transaction;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.amqp.internal.login.ClientIdentity;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.amqpengine.spi.session.SessionEndpoint;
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
import java.util.function.Supplier;
import org.apache.qpid.protonj2.types.Binary;
import org.jspecify.annotations.Nullable;

/**
 * A connection's transactions from their declare to their discharge. Any of its sessions may work in them.
 *
 * <p>Several may be open at once. One is rolled back when its control link, that link's session or the connection ends.
 * A commit whose outcome is unknown closes the control link, and the links of the deliveries that it would have
 * settled.
 */
public final class ConnectionTransactions {
    private final Supplier<Optional<BrokerServices>> broker;
    private final ConnectionExecutor executor;
    private final ClientIdentity client;
    private final ListenerLimits limits;
    private final ListenerCounters counters;
    private final TransactionMemory memory;
    private final HeldMessages.Sender sender;
    private final Map<Long, OpenTransaction> open = new HashMap<>();
    private final Map<ControlLink, Set<Long>> byControlLink = new HashMap<>();

    /** Those that are open or being discharged. */
    private final Set<OpenTransaction> unfinished = new HashSet<>();

    private long lastId;

    public ConnectionTransactions(
            Supplier<Optional<BrokerServices>> broker,
            ConnectionExecutor executor,
            ClientIdentity client,
            ListenerLimits limits,
            ListenerCounters counters,
            TransactionMemory memory,
            HeldMessages.Sender sender) {
        this.broker = broker;
        this.executor = executor;
        this.client = client;
        this.limits = limits;
        this.counters = counters;
        this.memory = memory;
        this.sender = sender;
    }

    public Binary declare(ControlLink control) throws RefusalException {
        BrokerServices stores =
                broker.get().orElseThrow(() -> new RefusalException(RefusalException.noBroker("a transaction")));
        if (!ListenerCounters.admit(counters.transactions, limits.transactions())) {
            throw new RefusalException(LinkError.overLimit(
                    ListenerLimits.reached(limits.transactions() + " open transactions (MaxTransactions)")));
        }
        var id = new Binary(ByteBuffer.allocate(Long.BYTES).putLong(++lastId).array());
        var transaction = new OpenTransaction(
                control,
                id,
                stores,
                executor,
                client,
                limits,
                memory,
                new HeldMessages(sender),
                counters.timedOutTransactions,
                this::finished);
        unfinished.add(transaction);
        open.put(lastId, transaction);
        byControlLink.computeIfAbsent(control, unused -> new LinkedHashSet<>()).add(lastId);
        return id;
    }

    public Optional<OpenTransaction> find(@Nullable Binary id) {
        return Optional.ofNullable(open.get(number(id)));
    }

    /** From now on its id is unknown. */
    public OpenTransaction take(@Nullable Binary id) throws RefusalException {
        OpenTransaction transaction = open.remove(number(id));
        if (transaction == null) {
            throw new RefusalException(TransactionErrors.UNKNOWN_ID);
        }
        requireNonNull(byControlLink.get(transaction.control)).remove(number(id));
        return transaction;
    }

    private static long number(@Nullable Binary id) {
        return id == null || id.getLength() != Long.BYTES
                ? 0
                : ByteBuffer.wrap(id.asByteArray()).getLong();
    }

    private void finished(OpenTransaction transaction) {
        if (unfinished.remove(transaction)) {
            counters.transactions.decrementAndGet();
        }
    }

    /** Whether a transaction has been declared in this session, by a link that is still open. */
    public boolean hasControlLinkIn(SessionEndpoint session) {
        return byControlLink.keySet().stream()
                .anyMatch(control -> control.session().equals(session));
    }

    public boolean awaitsOutcomes() {
        return byControlLink.keySet().stream().anyMatch(ControlLink::awaitsOutcomes);
    }

    /** Before the node closes the connection: Qpid JMS under failover would take a commit without an answer for a rollback. */
    public void closeControlLinksInDoubt(String reason) {
        for (ControlLink control : List.copyOf(byControlLink.keySet())) {
            if (control.leavesInDoubt()) {
                control.close(WriteOutcome.unknown(reason).error());
            }
        }
    }

    public void rollBackThoseOf(ControlLink control, EndCause cause) {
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
    public void rollBack(Predicate<SessionEndpoint> ending, EndCause cause) {
        for (ControlLink control : List.copyOf(byControlLink.keySet())) {
            if (ending.test(control.session())) {
                rollBackThoseOf(control, cause);
            }
        }
    }

    /** For a connection that has ended with an error, which may have cut a discharge short. */
    public void freeAll() {
        for (OpenTransaction transaction : List.copyOf(unfinished)) {
            transaction.abandon();
        }
    }
}
