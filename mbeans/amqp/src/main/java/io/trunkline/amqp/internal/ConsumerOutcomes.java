package io.trunkline.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a consumer's outcomes to its destination. Those that the client leaves unsettled are settled once they are synced. */
final class ConsumerOutcomes {
    private final Session session;
    private final Outlet outlet;
    private final Consumer<LinkError> closeLink;
    private final Settlements unpassed = new Settlements();

    /** By delivery id: those that wait for the next sync. */
    private final Settlements unsynced = new Settlements();

    /** That of the settlements which have not been passed on. */
    private @Nullable OpenTransaction transaction;

    private int syncs;

    ConsumerOutcomes(Session session, Outlet outlet, Consumer<LinkError> closeLink) {
        this.session = session;
        this.outlet = outlet;
        this.closeLink = closeLink;
    }

    /** Takes deliveries by their numbers on the link. Returns why the link must close, if it must. */
    @Nullable
    LinkError add(long first, int count, Outcome outcome, Verdict verdict) {
        OpenTransaction named = verdict.transaction();
        if (named != transaction) {
            pass();
            transaction = named;
        }
        if (named != null && !outlet.settlesInTransactions()) {
            LinkError problem =
                    Refusal.noTransactions(outlet, "the deliveries of this link cannot be settled in a transaction");
            named.fail(problem);
            return problem;
        }
        unpassed.add(first, count, outcome, verdict.reason());
        return named == null ? null : named.retire(this, count);
    }

    void settleAfterSync(Unsettled.Retired run) {
        unsynced.add(run.first(), (int) (run.end() - run.first()), run.outcome(), null);
    }

    void pass() {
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
        session.connection.wire.when(outlet.syncSettlements(), (outcome, failure) -> {
            syncs--;
            if (requireNonNull(outcome).isAccepted()) {
                runs.forEach(run -> session.settle(run.first(), run.first() + run.count(), run.outcome()));
                endBatch();
            } else {
                closeLink.accept(outcome.error());
            }
        });
    }
}
