package io.trunkline.broker;

/** A store that gives each message to one of its consumers. */
public interface EventQueue extends EventStore {
    /** Consumes with a prefetch of 100. */
    Subscription consume(EventListener listener);

    /** Consumes, holding up to {@code prefetch} messages at a time: from 1, which shares slow work best, to 100,000. */
    Subscription consume(int prefetch, EventListener listener);
}
