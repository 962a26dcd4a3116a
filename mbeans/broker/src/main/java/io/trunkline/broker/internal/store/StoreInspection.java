package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.body.DeliveryBatch;
import io.trunkline.broker.internal.store.keys.KeyCommands;
import io.trunkline.broker.internal.store.subscription.ChannelSubscriptions;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What an operator reads from a store, and deletes by key. Any thread may call. */
public record StoreInspection(Store store) {
    private static final int MOST_PEEKED = 1_000;
    private static final int PEEK_BYTES = 16 << 20;

    /** All that an operator sees of a store, from one turn. */
    public record Report(StoreFigures figures, String diagnosis, List<ChannelSubscriptions.Figures> subscriptions) {}

    public CompletableFuture<Report> report() {
        return store.ask(answer -> {
            StoreFigures figures = store.parts.figures();
            answer.complete(new Report(
                    figures,
                    StoreDiagnosis.of(store.parts, figures),
                    store.subscriptions.all().toList()));
        });
    }

    public static void checkPeekCount(int count) {
        if (count < 1 || count > MOST_PEEKED) {
            throw new IllegalArgumentException("a peek at " + count + " events is refused; ask for 1 to " + MOST_PEEKED
                    + ", and for more after the last id");
        }
    }

    /** A user's first events after an id, those that consumers hold included. It stops early after 16 MB, or 1/8 of the budget. */
    public CompletableFuture<List<Delivery>> peek(String user, long afterId, int most) {
        return store.ask(answer -> {
            StoreState state = store.parts.state;
            long through = store.parts.commits.committedId();
            long mostBytes = Math.min(PEEK_BYTES, store.parts.memory.budget().limitBytes() / 8);
            var bodies = new DeliveryBatch();
            EventSlot event = state.events.after(Math.max(0, Math.min(afterId, through)));
            for (; event != null && event.id() <= through; event = state.events.after(event.id())) {
                if (bodies.count() >= most || bodies.bytes() >= mostBytes) {
                    break;
                }
                boolean current = event.counts()
                        || (event.isDeparting() && store.parts.deadEvents.isStuck())
                        || (event.isReplaced() && event.replacedBy() > through);
                if (current && event.isFor(user) && !state.hasExpired(event, store.nowMillis())) {
                    bodies.add(event, state.attempts(event.id()).deliveries(), store.nowMillis());
                }
            }
            store.parts.loader.loadCharged(bodies, () -> answer.complete(bodies.deliveries()), answer);
        });
    }

    public KeyCommands keys() {
        return new KeyCommands(store.parts.state, store, store.parts.commits, store.parts.loader);
    }
}
