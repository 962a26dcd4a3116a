package io.trunkline.broker.internal.state;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.message.KeyValue;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One change to a store. The same records in the same order give the same state, since time enters through them. */
public sealed interface StoreRecord {
    /** Changes the state, and adds what the journal must do to follow it. */
    void applyTo(StoreState state, Changes changes);

    /** Sets the definition, and evicts what a lower capacity has no room for. */
    record Define(StoreSettings settings) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.define(settings, changes);
        }
    }

    /**
     * Stores a message under the next id, for the subscriptions that want it too. It replaces the versions of its keys
     * that are past their depth, and evicts the oldest event if that is the rule.
     *
     * @param origin the publisher's container, or empty
     * @param change how the message was merged, if it was
     */
    record Publish(
            Message message,
            long atMillis,
            long expiresAtMillis,
            boolean durable,
            String origin,
            @Nullable MergedDelta change)
            implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.publish(this, changes);
        }
    }

    /** Uses the next id to remove the events with any of these values. There is one for each key, or null. */
    record Delete(List<@Nullable KeyValue> values, PublisherStamp stamp) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.delete(this, changes);
        }
    }

    /** Defines a subscription, and adds the stored events above an id to it. */
    record Subscribe(int number, SubscriptionSettings settings, long afterId) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.subscribe(this, changes);
        }
    }

    /** Deletes a subscription. */
    record Unsubscribe(int number) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.subscriptions.delete(number, changes);
        }
    }

    /** Takes an event out of a subscription, if it is there. */
    record Acknowledge(int subscription, long eventId) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.subscriptions.acknowledge(subscription, eventId, changes);
        }
    }

    /** Notes how a subscription's event has fared. */
    record CountFor(int subscription, long eventId, DeliveryAttempts attempts) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.subscriptions.count(subscription, eventId, attempts, changes);
        }
    }

    /** Removes an event, if it is there. */
    record Remove(long eventId) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.remove(eventId, changes);
        }
    }

    /** Sets an event aside. It stays stored until the batch that publishes it in the dead-letter queue removes it. */
    record Move(long eventId) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.move(eventId);
        }
    }

    /** Notes how a queue's event has fared. */
    record Count(long eventId, DeliveryAttempts attempts) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.count(eventId, attempts, changes);
        }
    }

    /** Notes that a channel's events have reached a subscriber, so that their end is no loss. */
    record Consume(long firstId, long lastId) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.consume(firstId, lastId);
        }
    }

    /** Notes a message, so that it is recognised if it comes again. Unless it is {@code written}, a restart forgets it. */
    record Remember(MessageToken token, DeduplicationIndex.FirstCopy copy, boolean written) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.deduplication.add(token, copy, written, changes);
        }
    }

    /** Notes the events that consecutive messages of a link have become. */
    record Advance(PublisherLinks.Progress link, long firstNumber, long firstEventId, int count)
            implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.links.stored(link, firstNumber, firstEventId, count);
        }
    }

    /** Notes the end of a publisher's link. */
    record EndLink(PublisherLinks.Progress link, boolean closedByClient) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.links.detach(link, closedByClient, changes);
        }
    }

    /** Gives the journal the body of an event that is in memory alone. */
    record PageOut(long eventId) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.pageOut(eventId, changes);
        }
    }

    /** Lets go of the messages and lost links that were remembered long enough. */
    record Forget(long monotonicMillis) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.deduplication.age(monotonicMillis, changes);
            state.links.age(monotonicMillis, changes);
        }
    }

    /** Writes what is kept lazily. A {@code closing} store also gives back the ids that it has leased and not used. */
    record Checkpoint(boolean closing) implements StoreRecord {
        @Override
        public void applyTo(StoreState state, Changes changes) {
            state.checkpoint(closing, changes);
        }
    }
}
