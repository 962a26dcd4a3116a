package io.trunkline.broker.spi.model;

import java.util.List;
import java.util.Map;

/**
 * A store at one moment.
 *
 * @param repeated messages that were accepted again without being stored again
 * @param waiting messages that have come, and are not accepted for want of room
 * @param lost unconsumed events, by why they ended
 * @param dropped events that no store has any more, by why they ended
 * @param deadWaiting dead events that cannot be moved for now
 * @param damage what was last found damaged, or nothing
 * @param durableInMemory durable messages that its type keeps in memory alone
 * @param overflows subscribers that were closed for falling too far behind
 */
public record StoreFigures(
        long depth,
        long contentBytes,
        long heapBytes,
        long firstEventId,
        long lastEventId,
        long published,
        long refused,
        long repeated,
        long delivered,
        double publishedPerSecond,
        double deliveredPerSecond,
        Map<Loss, Long> lost,
        long deadStored,
        Map<Loss, Long> dropped,
        long deadWaiting,
        String damage,
        long durableInMemory,
        long overflows,
        long liveKeys,
        int subscriptions,
        int publishers,
        long waiting,
        List<LinkFigures> subscribers) {

    /** Those that consume, which browsers do not. */
    public List<LinkFigures> consumers() {
        return subscribers.stream().filter(link -> !link.browser()).toList();
    }

    /** Those that a consumer gave up, and that no dead-letter queue was there to keep. */
    public long deadDropped() {
        return dropped.getOrDefault(Loss.REJECTED, 0L) + dropped.getOrDefault(Loss.DELIVERY_LIMIT, 0L);
    }
}
