package io.trunkline.router.internal.link;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.log.LogThrottle;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts and logs the messages that this router has given up, or lost sight of. It cannot tell which of them were sent
 * settled, so that nobody hears their outcome, and counts all. Any thread may call.
 */
public final class DropCounters {
    private static final System.Logger LOG = System.getLogger(DropCounters.class.getName());

    /** Why a message, or one copy of a multicast, went no further. */
    public enum Reason {
        NO_CONSUMER(Level.WARNING, "their address had no consumer"),
        NO_ROUTE(Level.WARNING, "the route to their consumers had changed or ended"),
        NO_MEMORY(Level.WARNING, "the memory budget had no room for them"),
        CONNECTION_LOST(Level.WARNING, "the connection to the next router ended before their outcome came"),
        LINK_ENDED(Level.WARNING, "their link was closed before their outcome came"),
        NOT_ALLOWED(Level.WARNING, "they need a channel or queue"),
        CONSUMER_LEFT(Level.INFO, "their consumer left without settling them"),
        CONSUMER_DECLINED(Level.INFO, "their consumer rejected, released or modified them");

        private final Level level;
        private final String explanation;

        Reason(Level level, String explanation) {
            this.level = level;
            this.explanation = explanation;
        }

        String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** The drops of one reason. */
    private static final class Count {
        final AtomicLong total = new AtomicLong();
        long unlogged;
        String lastAddress = "";
    }

    private final Map<Reason, Count> counts = new EnumMap<>(Reason.class);
    private final LogThrottle throttle = new LogThrottle(Duration.ofMinutes(1));

    public DropCounters() {
        Arrays.stream(Reason.values()).forEach(reason -> counts.put(reason, new Count()));
    }

    public synchronized void add(Reason reason, String address, int messages) {
        if (messages > 0) {
            Count count = requireNonNull(counts.get(reason));
            count.total.addAndGet(messages);
            count.unlogged += messages;
            count.lastAddress = address;
        }
    }

    /** Logs a reason's first drops at once, and then at most one line a minute. */
    public synchronized void tick(long nowMillis) {
        counts.forEach((reason, count) -> {
            if (count.unlogged > 0 && throttle.admits(reason, nowMillis)) {
                log(reason, count);
            }
        });
    }

    /** Logs what the throttle has held back. */
    public synchronized void stop() {
        counts.forEach((reason, count) -> {
            if (count.unlogged > 0) {
                log(reason, count);
            }
        });
    }

    private static void log(Reason reason, Count count) {
        LOG.log(
                reason.level,
                "The router has given up messages because " + reason.explanation + " (" + reason.label() + "="
                        + count.unlogged + ", the last for '" + count.lastAddress.replaceAll("\\p{Cc}", " ")
                        + "'). Any that were sent settled may be lost");
        count.unlogged = 0;
    }

    public long total() {
        return counts.values().stream().mapToLong(count -> count.total.get()).sum();
    }

    /** Such as {@code no-consumer=12}. */
    public List<String> byReason() {
        return counts.entrySet().stream()
                .map(entry -> entry.getKey().label() + "=" + entry.getValue().total)
                .toList();
    }
}
