package io.trunkline.amqp.internal.limits;

import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.security.spi.Caller;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** Counts the messages that are given up without an outcome for their sender, and logs each reason once a minute. */
public final class DroppedMessages {
    private static final System.Logger LOG = System.getLogger(DroppedMessages.class.getName());

    /** Why messages were given up. */
    public enum Reason {
        REFUSED("refused, and the sender could not be told in an outcome"),
        UNCONSUMED("sent settled, and taken by no consumer"),
        LINK_CLOSED("sent settled on a link that the node had closed"),
        ABANDONED("still on the way to the destination when the link ended"),
        AFTER_COMMIT("committed for a temporary store of another node, which did not take them");

        private final String text;

        Reason(String text) {
            this.text = text;
        }
    }

    private final Map<Reason, Long> counts = new EnumMap<>(Reason.class);
    private final LogThrottle throttle = new LogThrottle(Duration.ofMinutes(1));

    public void add(Reason reason, int count, Caller client, String detail) {
        add(reason, count, "client " + client.description(), detail);
    }

    /** The place names a client or a connector. */
    public void add(Reason reason, int count, String place, String detail) {
        long total = count == 0 ? 0 : countAndTotalIfDue(reason, count);
        if (total > 0) {
            String text = "Dropped %d message(s) of %s, %s: %s (%d for this reason so far; logged once a minute)"
                    .formatted(count, place, reason.text, detail, total);
            LOG.log(Level.WARNING, text.replaceAll("\\p{Cc}", "?"));
        }
    }

    private synchronized long countAndTotalIfDue(Reason reason, int count) {
        long total = counts.merge(reason, (long) count, Long::sum);
        return throttle.admits(reason) ? total : 0;
    }

    public synchronized long count(Reason reason) {
        return counts.getOrDefault(reason, 0L);
    }

    public synchronized long total() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }
}
