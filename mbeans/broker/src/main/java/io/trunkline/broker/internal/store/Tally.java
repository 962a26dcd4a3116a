package io.trunkline.broker.internal.store;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;

/** A store's counters, since the broker started. */
final class Tally {
    private static final long RATE_INTERVAL_MILLIS = 2_000;

    final Map<Loss, Long> lost = new EnumMap<>(Loss.class);
    final DropLog drops = new DropLog();
    long published;
    long refused;
    long repeated;
    long delivered;
    long deadStored;
    long durableInMemory;
    long overflows;
    double publishedPerSecond;
    double deliveredPerSecond;
    private long sampledAtMillis;
    private long publishedThen;
    private long deliveredThen;

    Tally(long nowMillis) {
        sampledAtMillis = nowMillis;
        for (Loss loss : EnumSet.range(Loss.EXPIRED, Loss.DELIVERY_LIMIT)) {
            lost.put(loss, 0L);
        }
    }

    void tick(long nowMillis) {
        long millis = nowMillis - sampledAtMillis;
        if (millis >= RATE_INTERVAL_MILLIS) {
            publishedPerSecond = (published - publishedThen) * 1000.0 / millis;
            deliveredPerSecond = (delivered - deliveredThen) * 1000.0 / millis;
            sampledAtMillis = nowMillis;
            publishedThen = published;
            deliveredThen = delivered;
        }
    }
}
