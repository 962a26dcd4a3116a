package io.trunkline.broker.internal.inprocess;

import io.trunkline.broker.EventChannel;
import io.trunkline.broker.EventListener;
import io.trunkline.broker.Subscription;
import io.trunkline.messaging.spi.link.StartPosition;

/** A handle on a channel. */
public final class LocalChannel extends LocalStore implements EventChannel {
    private static final int PREFETCH = 1_000;

    public LocalChannel(StoreTarget target) {
        super(target);
    }

    @Override
    public Subscription subscribe(EventListener listener) {
        return listen(StartPosition.UNSTATED, PREFETCH, listener);
    }

    @Override
    public Subscription subscribe(long afterId, EventListener listener) {
        if (afterId < 0) {
            throw new IllegalArgumentException("there is no event id " + afterId + "; use 0 for all events");
        }
        return listen(StartPosition.afterId(afterId), PREFETCH, listener);
    }
}
