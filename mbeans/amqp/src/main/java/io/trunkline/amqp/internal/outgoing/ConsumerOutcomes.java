package io.trunkline.amqp.internal.outgoing;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.amqp.internal.transaction.OpenTransaction;
import io.trunkline.amqpengine.spi.session.SessionEndpoint;
import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.List;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/** Takes a consumer's outcomes to its destination. Those that the client leaves unsettled are settled once they are synced. */
final class ConsumerOutcomes implements OpenTransaction.PendingSettlements {
    private final SessionEndpoint session;
    private final ConnectionExecutor executor;
    private final Outlet outlet;
    private final Consumer<LinkError> closeLink;
    private final Settlements unpassed = new Settlements();

    /** By delivery id: those that wait for the next sync. */
    private final Settlements unsynced = new Settlements();

    /** That of the settlements which have not been passed on. */
    private @Nullable OpenTransaction transaction;

    private int syncs;

    ConsumerOutcomes(
            SessionEndpoint session, ConnectionExecutor executor, Outlet outlet, Consumer<LinkError> closeLink) {
        this.executor = executor;
        this.session = session;
        this.outlet = outlet;
        this.closeLink = closeLink;
    }

    /** Takes deliveries by their numbers on the link. Returns why the link must close, if it must. */
    @Nullable
    LinkError add(long first, int count, Outcome outcome, ConsumerDisposition stated) {
        OpenTransaction named = stated.transaction();
        if (named != transaction) {
            pass();
            transaction = named;
        }
        if (named != null && !outlet.settlesInTransactions()) {
            LinkError problem =
                    RefusalException.notImplemented("the deliveries of this link cannot be settled in a transaction");
            named.fail(problem);
            return problem;
        }
        unpassed.add(first, count, outcome, stated.reason());
        return named == null ? null : named.retire(this, count);
    }

    /** Takes the delivery ids from {@code first} up to {@code end}. */
    void settleAfterSync(long first, long end, Outcome outcome) {
        unsynced.add(first, (int) (end - first), outcome, null);
    }

    /** Tells the client that its outcome of the deliveries from {@code first} up to {@code end} is final. */
    static void confirm(SessionEndpoint session, long first, long end, Outcome outcome) {
        if (!session.isEnded()) {
            session.writeDisposition(Role.SENDER, (int) first, (int) end - 1, true, AmqpOutcomes.state(outcome));
        }
    }

    @Override
    public void pass() {
        if (unpassed.isEmpty()) {
            return;
        }
        if (transaction == null) {
            outlet.settle(unpassed.take());
        } else {
            outlet.settle(unpassed.take(), transaction.work());
        }
    }

    /** What comes during a sync shares the next one. */
    void endBatch() {
        pass();
        if (syncs == 0) {
            sync();
        }
    }

    /** Before the outlet is detached. */
    void finish() {
        pass();
        sync();
    }

    private void sync() {
        if (unsynced.isEmpty()) {
            return;
        }
        List<Settlement> runs = unsynced.take();
        syncs++;
        executor.when(outlet.syncSettlements(), (outcome, failure) -> {
            syncs--;
            if (requireNonNull(outcome).isAccepted()) {
                runs.forEach(run -> confirm(session, run.first(), run.first() + run.count(), run.outcome()));
                endBatch();
            } else {
                closeLink.accept(outcome.error());
            }
        });
    }
}
