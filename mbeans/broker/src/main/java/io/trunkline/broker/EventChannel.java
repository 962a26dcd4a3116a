package io.trunkline.broker;

/** A store whose every subscriber gets each event. */
public interface EventChannel extends EventStore {
    /** Delivers every event that is published after this returns. */
    Subscription subscribe(EventListener listener);

    /** Delivers the stored events above an id, so 0 gives all, and then live ones with no gap or repeat. */
    Subscription subscribe(long afterId, EventListener listener);
}
