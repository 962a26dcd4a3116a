package io.trunkline.client;

import static java.util.Objects.requireNonNull;

import io.trunkline.client.internal.ClientContext;
import io.trunkline.client.internal.Failures;
import io.trunkline.client.internal.Feed;
import io.trunkline.client.internal.HeartbeatSender;
import io.trunkline.client.internal.Outbox;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.client.Message;

/**
 * A channel that keeps the latest events for each value of a key. A key's value is a {@code String}, a whole number, a
 * {@code Boolean} or a {@code UUID}. Events are sent as durable, so a {@code mixed} channel keeps them on disk.
 */
public final class KeyedChannel {
    static final String DELTAS = "?after=0&delta=true&marker=true";

    private final ClientContext context;
    private final String name;
    private final String keyName;
    private final Outbox outbox;

    KeyedChannel(ClientContext context, String name, String keyName) {
        this.context = context;
        this.name = name;
        this.keyName = keyName;
        outbox = context.keyedOutbox(name);
    }

    /** An event with only its key so far. Nothing is sent until its first commit. Keep one for each key. */
    public RegisteredEvent register(Object key) {
        return new RegisteredEvent(context, outbox, keyName, Fields.checkKey(keyName, key));
    }

    /**
     * Publishes a whole event, which has the key among its fields, and waits until the channel has accepted it.
     *
     * @throws TrunklineException if it has not
     */
    public void publish(Event event) {
        Failures.join(outbox.send(Messages.durable(event.values, event.content)));
    }

    /** As {@link #publish}, but waits only until the event is sent. All failures go to the future. */
    public CompletableFuture<Void> publishAsync(Event event) {
        return context.handOut(
                () -> outbox.send(Messages.durable(event.values, event.content)).thenRun(() -> {}));
    }

    /**
     * Removes all of a key's events.
     *
     * @throws TrunklineException if the channel has not accepted that
     */
    public void delete(Object key) {
        Failures.join(outbox.send(deletion(keyName, Fields.checkKey(keyName, key))));
    }

    static Message<?> deletion(String keyName, Object key) {
        return Messages.durable(Map.of(keyName, key, Messages.DELETE, true), null);
    }

    /**
     * Gives the listener all stored events and then live ones. Each is whole: the node sends deltas, and the
     * subscription holds every key's latest value to apply them to. After a reconnect the client reads the whole
     * channel again, and tells the listener only of the keys that have changed or gone.
     *
     * @throws TrunklineException if the node refuses the subscription or cannot be reached
     */
    public Subscription subscribe(ChannelListener listener) {
        var mirror = new Mirror(name, keyName, null, Duration.ZERO, requireNonNull(listener));
        return Feed.ofChannel(context, name, DELTAS, mirror)::close;
    }

    /** Begins a local cache of this channel. */
    public LocalCache.Builder cache() {
        return new LocalCache.Builder(context, name, keyName);
    }

    /**
     * Publishes an event with only this key, now and then once a period, through reconnects. Choose a key that no data
     * has.
     *
     * @throws TrunklineException if the first is not accepted
     * @see LocalCache.Builder#heartbeats
     */
    public Heartbeat heartbeat(Object key, Duration period) {
        Map<String, Object> fields = Map.of(keyName, Fields.checkKey(keyName, key));
        return HeartbeatSender.start(
                context, name, Arguments.duration("the period", period), () -> Messages.of(fields, null))::close;
    }
}
