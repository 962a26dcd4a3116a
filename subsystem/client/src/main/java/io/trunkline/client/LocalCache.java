package io.trunkline.client;

import static java.util.Objects.requireNonNull;

import io.trunkline.client.TrunklineException.Reason;
import io.trunkline.client.internal.ClientContext;
import io.trunkline.client.internal.Deadline;
import io.trunkline.client.internal.Feed;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The newest value of each of a channel's keys, in this JVM. It reconnects and resynchronises by itself, and meanwhile
 * keeps the values that it had. When it falls behind, it skips to each key's newest value.
 *
 * <p>On a channel with several keys, the cache is not told when another key removes a value's newest event.
 */
public final class LocalCache implements AutoCloseable {
    /** Comes from {@link KeyedChannel#cache()}. It is for one thread. */
    public static final class Builder {
        private final ClientContext context;
        private final String channel;
        private final String keyName;
        private ChannelListener listener = update -> {};
        private @Nullable String heartbeatKey;
        private Duration silence = Duration.ZERO;

        Builder(ClientContext context, String channel, String keyName) {
            this.context = context;
            this.channel = channel;
            this.keyName = keyName;
        }

        /** It is told of each change after the cache has it. */
        public Builder listener(ChannelListener listener) {
            this.listener = requireNonNull(listener);
            return this;
        }

        /**
         * Treats each event with this key as a heartbeat, and keeps it out of the cache. The data is stale after
         * {@code longestSilence} without a live heartbeat, so choose a time that covers several periods.
         *
         * @see KeyedChannel#heartbeat
         */
        public Builder heartbeats(Object key, Duration longestSilence) {
            heartbeatKey = Fields.checkKey(keyName, key).toString();
            silence = Arguments.duration("the longest silence", longestSilence);
            return this;
        }

        /**
         * Subscribes, and does not wait for the values.
         *
         * @throws TrunklineException if the node refuses the subscription or cannot be reached
         */
        public LocalCache open() {
            var mirror = new Mirror(channel, keyName, heartbeatKey, silence, listener);
            return new LocalCache(
                    channel, mirror, Feed.ofChannel(context, channel, KeyedChannel.DELTAS + "&conflate=true", mirror));
        }
    }

    private final String channel;
    private final Mirror mirror;
    private final Feed feed;

    private LocalCache(String channel, Mirror mirror, Feed feed) {
        this.channel = channel;
        this.mirror = mirror;
        this.feed = feed;
    }

    /** As on the node, keys are the same if they read the same: 7 finds {@code "7"}. */
    public Optional<Event> get(Object key) {
        return Optional.ofNullable(mirror.values.get(key.toString()));
    }

    /** A live view that cannot be changed, and can be walked while events arrive. */
    public Map<String, Event> asMap() {
        return Collections.unmodifiableMap(mirror.values);
    }

    /** Whether it has all that the channel held, and is getting live events. */
    public boolean isCaughtUp() {
        return !feed.isStopped() && mirror.freshness.isCaughtUp();
    }

    /**
     * Returns this cache once it has caught up.
     *
     * @throws TrunklineException if it has not done so in time
     */
    public LocalCache awaitCaughtUp(Duration timeout) {
        var deadline = new Deadline(timeout, feed::isStopped);
        if (!deadline.until(this::isCaughtUp)) {
            TrunklineException cause = feed.lastFailure();
            throw new TrunklineException(
                    Reason.TIMED_OUT,
                    "the cache of '" + channel + "' did not catch up " + deadline.ending()
                            + (cause == null ? "" : "; " + cause.getMessage()),
                    cause);
        }
        return this;
    }

    /** True unless it has caught up and, if it watches heartbeats, has had a live one within the longest silence. */
    public boolean isStale() {
        return feed.isStopped() || !mirror.freshness.isFresh(System.nanoTime());
    }

    /** How many events it could not decode. Each may have left a key out of date until that key's next snapshot. */
    public long skippedEvents() {
        return mirror.skipped.count();
    }

    /** Stops as {@link Subscription#close} does. The values stay, and are stale. */
    @Override
    public void close() {
        feed.close();
    }
}
