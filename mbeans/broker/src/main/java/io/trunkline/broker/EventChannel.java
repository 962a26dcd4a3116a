package io.trunkline.broker;

/** A store that gives each message to every subscriber. */
public interface EventChannel extends EventStore {
    /** Delivers every message that is published after this returns. */
    Subscription subscribe(EventListener listener);

    /** Delivers the stored messages above an id, so 0 gives all, and then live ones with no gap or repeat. */
    Subscription subscribe(long afterId, EventListener listener);
}
