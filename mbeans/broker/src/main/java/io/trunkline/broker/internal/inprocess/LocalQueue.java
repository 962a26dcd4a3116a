package io.trunkline.broker.internal.inprocess;

import io.trunkline.broker.EventListener;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.Subscription;
import io.trunkline.messaging.spi.link.StartPosition;

/** A handle on a queue. */
public final class LocalQueue extends LocalStore implements EventQueue {
    private static final int PREFETCH = 100;
    private static final int MOST_PREFETCH = 100_000;

    public LocalQueue(StoreTarget target) {
        super(target);
    }

    @Override
    public Subscription consume(EventListener listener) {
        return consume(PREFETCH, listener);
    }

    @Override
    public Subscription consume(int prefetch, EventListener listener) {
        if (prefetch < 1 || prefetch > MOST_PREFETCH) {
            throw new IllegalArgumentException("a prefetch of " + prefetch + " is refused; use 1 to " + MOST_PREFETCH);
        }
        return listen(StartPosition.UNSTATED, prefetch, listener);
    }
}
