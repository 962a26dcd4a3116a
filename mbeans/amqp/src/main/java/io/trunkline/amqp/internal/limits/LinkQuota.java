package io.trunkline.amqp.internal.limits;

import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.qpid.protonj2.types.transport.AmqpError;

/** Counts a connection's links against the listener's MaxLinks. */
public final class LinkQuota {
    /** A refused link is remembered until its client detaches it, also past the limit on links. */
    private static final int MOST_UNCOUNTED_LINKS = 64;

    private final AtomicInteger links;
    private final int limit;
    private int uncountedLinks;

    public LinkQuota(AtomicInteger links, int limit) {
        this.links = links;
        this.limit = limit;
    }

    /** Counts a link, unless that would pass the limit. */
    public boolean tryCount() {
        return ListenerCounters.admit(links, limit);
    }

    /** For a link that is remembered either way. Returns whether it is within the limit. */
    public boolean count() {
        if (tryCount()) {
            return true;
        }
        if (++uncountedLinks > MOST_UNCOUNTED_LINKS) {
            throw new ProtocolViolation(
                    AmqpError.RESOURCE_LIMIT_EXCEEDED, refusal().description());
        }
        return false;
    }

    public void forget(boolean counted) {
        if (counted) {
            links.decrementAndGet();
        } else {
            uncountedLinks--;
        }
    }

    public LinkError refusal() {
        return LinkError.overLimit(ListenerLimits.reached(limit + " links (MaxLinks)"));
    }
}
