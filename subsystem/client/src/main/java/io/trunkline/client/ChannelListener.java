package io.trunkline.client;

/**
 * Gets a keyed channel's changes. Calls come one at a time, on the subscription's own thread, and may use the client. What
 * one throws is logged, and the subscription goes on.
 */
@FunctionalInterface
public interface ChannelListener {
    void onUpdate(Update update);

    /** A key that this subscriber had was deleted, purged or has expired. */
    default void onDelete(String key) {}

    /** All that the channel held has been delivered, and live events follow. It comes again after each reconnect. */
    default void onCaughtUp() {}

    /** An event could not be decoded, so some key may be out of date until its next snapshot. */
    default void onSkipped() {}

    /** The subscription was lost, or cannot be made again for a new reason. The client keeps trying. */
    default void onInterrupted(TrunklineException cause) {}

    /** The data may be out of date: the subscription is interrupted or catching up again, or heartbeats have stopped. */
    default void onStale() {}

    /** The subscription has caught up and, if it watches heartbeats, has had one since. */
    default void onFresh() {}
}
