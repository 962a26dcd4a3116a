package io.trunkline.broker.internal.store.keys;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.body.BodyLoader;
import io.trunkline.broker.internal.store.body.DeliveryBatch;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.KeyValue;
import io.trunkline.messaging.spi.message.PublisherStamp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads and deletes a key's value for an operator. Any thread may call. */
public record KeyCommands(StoreState state, StoreTurns turns, CommitBatcher commits, BodyLoader loader) {
    /** The newest event with a value of a key. An empty name stands for the only key. */
    public CompletableFuture<Delivery> value(String key, String value) {
        return turns.ask(answer -> read(place(key), value, answer));
    }

    private void read(int key, String value, CompletableFuture<Delivery> answer) {
        EventSlot event = state.events.find(state.keys.newest(key, KeyValue.of(value)));
        if (event == null || state.hasExpired(event, turns.nowMillis())) {
            answer.completeExceptionally(new IllegalArgumentException(state.label() + " has no event whose key '"
                    + state.settings().keying().names().get(key) + "' is '" + value + "'"));
            return;
        }
        var bodies = new DeliveryBatch();
        bodies.add(event, 0, turns.nowMillis());
        Runnable loaded = () -> {
            if (bodies.count() == 0) {
                read(key, value, answer);
            } else {
                commits.whenCommitted(bodies.deliveries().get(0), answer);
            }
        };
        loader.loadCharged(bodies, loaded, answer);
    }

    /** Completes with whether there was such a value. */
    public CompletableFuture<Boolean> deleteKey(String key, String value, PublisherStamp by) {
        return commits.change(() -> {
            int place = place(key);
            List<@Nullable KeyValue> values = new ArrayList<>(
                    Collections.nCopies(state.settings().keying().keys().size(), null));
            values.set(place, KeyValue.of(value));
            boolean present = state.keys.newest(place, values.get(place)) != IdSet.NONE;
            if (present) {
                commits.apply(new StoreRecord.Delete(values, by));
            }
            return present;
        });
    }

    private int place(String key) {
        List<String> names = state.settings().keying().names();
        if (names.isEmpty()) {
            throw new IllegalArgumentException(state.label() + " has no key; peek at it instead");
        }
        int place = !key.isEmpty() ? names.indexOf(key) : names.size() == 1 ? 0 : -1;
        if (place < 0) {
            throw new IllegalArgumentException(
                    state.label() + (key.isEmpty() ? " has several keys" : " has no key '" + key + "'")
                            + "; name one of " + String.join(", ", names));
        }
        return place;
    }
}
