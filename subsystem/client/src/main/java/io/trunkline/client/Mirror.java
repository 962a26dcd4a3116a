package io.trunkline.client;

import io.trunkline.client.internal.ClientContext;
import io.trunkline.client.internal.Feed;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a keyed channel's values from its snapshots, deltas and notices.
 *
 * <p>After an interruption it reads the channel from the start, since a position means nothing in a channel that was
 * made anew or whose ids began again. It does so aside, and applies the difference once it has caught up: meanwhile no
 * key vanishes, or goes back to an older version.
 */
final class Mirror implements Feed.Reader {
    private enum Told {
        NOTHING,
        FRESH,
        STALE
    }

    final Map<String, Event> values = new ConcurrentHashMap<>();
    final Freshness freshness;
    final SkippedEvents skipped;

    private final String channel;
    private final String keyName;
    private final @Nullable String heartbeatKey;
    private final ChannelListener listener;

    /** In the order of their latest versions. */
    private @Nullable Map<String, Event> aside;

    private Told told = Told.NOTHING;

    Mirror(String channel, String keyName, @Nullable String heartbeatKey, Duration silence, ChannelListener listener) {
        this.channel = channel;
        this.keyName = keyName;
        this.heartbeatKey = heartbeatKey;
        this.listener = listener;
        skipped = new SkippedEvents(channel);
        freshness = new Freshness(TimeUnit.NANOSECONDS.convert(silence));
    }

    @Override
    public void take(Delivery delivery) throws ClientException {
        Message<?> message = skipped.decode(delivery);
        if (message == null) {
            tell(listener::onSkipped);
        } else {
            take(message);
        }
    }

    void take(Message<?> message) throws ClientException {
        // Whatever a publisher sends has a key, so it cannot pass for a notice.
        if (!message.hasProperties() && String.valueOf(message.subject()).startsWith("trunkline:")) {
            notice(message.subject());
            return;
        }
        boolean deletion = message.property(Messages.DELETE) instanceof Boolean flag && flag;
        Object keyValue = message.property(keyName);
        if (keyValue == null) {
            if (deletion) {
                return;
            }
            throw new IllegalStateException("an event has no field '%s', only %s; name the channel's key"
                    .formatted(keyName, Messages.read(message).values.keySet()));
        }
        String key = keyValue.toString();
        if (key.equals(heartbeatKey)) {
            if (!deletion) {
                freshness.heartbeat(System.nanoTime());
            }
        } else if (deletion) {
            delete(key);
        } else if (message.property(Messages.DELTA) instanceof Boolean flag && flag) {
            Event base = (aside == null ? values : aside).get(key);
            if (base == null) {
                throw new IllegalStateException("a delta for '" + key + "' came before its snapshot");
            }
            put(key, Messages.merge(base, message));
        } else {
            put(key, Messages.read(message));
        }
    }

    private void put(String key, Event event) {
        if (aside == null) {
            var update = new Update(key, event, values.put(key, event));
            tell(() -> listener.onUpdate(update));
        } else {
            Event known = values.get(key);
            aside.remove(key);
            aside.put(key, known != null && known.id() == event.id() && known.equals(event) ? known : event);
        }
    }

    private void delete(String key) {
        if (aside != null) {
            aside.remove(key);
        } else if (values.remove(key) != null) {
            tell(() -> listener.onDelete(key));
        }
    }

    /** A gap needs nothing: the keys that went are deleted one by one, and the others come as snapshots. */
    private void notice(String subject) {
        if (subject.equals("trunkline:reset")) {
            beginAgain();
        } else if (subject.equals("trunkline:caught-up") && !freshness.isCaughtUp()) {
            applyAside();
            freshness.caughtUp(System.nanoTime());
            tell(listener::onCaughtUp);
        }
    }

    private void applyAside() {
        Map<String, Event> current = aside;
        aside = null;
        if (current != null) {
            values.keySet().stream()
                    .filter(key -> !current.containsKey(key))
                    .toList()
                    .forEach(this::delete);
            current.forEach((key, event) -> {
                Event known = values.get(key);
                if (known == null || known.id() != event.id() || !known.equals(event)) {
                    put(key, event);
                }
            });
        }
    }

    private void beginAgain() {
        aside = new LinkedHashMap<>();
        freshness.fellBehind();
        report(Told.STALE);
    }

    @Override
    public void interrupted(TrunklineException cause) {
        beginAgain();
        tell(() -> listener.onInterrupted(cause));
    }

    @Override
    public void tick() {
        long now = System.nanoTime();
        if (freshness.isFresh(now)) {
            report(Told.FRESH);
        } else if (freshness.isSilent(now)) {
            report(Told.STALE);
        }
    }

    private void report(Told state) {
        if (told != state) {
            told = state;
            tell(state == Told.FRESH ? listener::onFresh : listener::onStale);
        }
    }

    private void tell(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | AssertionError e) {
            ClientContext.LOG.log(Level.WARNING, "A listener of '" + channel + "' threw", e);
        }
    }
}
