package io.trunkline.broker.internal.store.runtime;

import io.trunkline.broker.spi.model.Loss;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;

/** A store's counters, since the broker started. */
public final class StoreCounters {
    private static final long RATE_INTERVAL_MILLIS = 2_000;

    public final Map<Loss, Long> lost = new EnumMap<>(Loss.class);
    public final DropLog drops = new DropLog();
    public long published;
    public long refused;
    public long repeated;
    public long delivered;
    public long deadStored;
    public long durableInMemory;
    public long overflows;
    public double publishedPerSecond;
    public double deliveredPerSecond;
    private long sampledAtMillis;
    private long publishedThen;
    private long deliveredThen;

    public StoreCounters(long nowMillis) {
        sampledAtMillis = nowMillis;
        for (Loss loss : EnumSet.range(Loss.EXPIRED, Loss.DELIVERY_LIMIT)) {
            lost.put(loss, 0L);
        }
    }

    public void tick(long nowMillis) {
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
