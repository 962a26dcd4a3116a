package io.trunkline.broker.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Gives stores their ticks, with one timer for each lane however many stores it has. */
final class StoreTicker {
    private static final int TICK_MILLIS = 100;

    private record Round(Set<Store> stores, Future<?> timer) {}

    private final Map<Executor, Round> byLane = new HashMap<>();

    void add(Store store) {
        byLane.computeIfAbsent(store.lane(), unused -> begin(store.lane()))
                .stores()
                .add(store);
    }

    private static Round begin(ScheduledExecutorService lane) {
        Set<Store> stores = ConcurrentHashMap.newKeySet();
        return new Round(
                stores,
                lane.scheduleWithFixedDelay(
                        () -> stores.forEach(Store::tick), TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS));
    }

    void remove(Store store) {
        requireNonNull(byLane.get(store.lane())).stores().remove(store);
    }

    void close() {
        byLane.values().forEach(round -> round.timer().cancel(false));
    }
}
