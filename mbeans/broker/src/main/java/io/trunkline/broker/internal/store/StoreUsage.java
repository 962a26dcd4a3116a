package io.trunkline.broker.internal.store;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Tells when a store that first use made can be deleted: it is as it was made, holds nothing, and nobody uses it. */
final class StoreUsage {
    static final long IDLE_MILLIS = Duration.ofMinutes(10).toMillis();

    private final StoreParts store;
    private final BooleanSupplier snooped;
    private final Runnable reportUnused;

    private long usedAtMillis;
    private long reportsAtMillis;

    StoreUsage(StoreParts store, BooleanSupplier snooped, Runnable reportUnused) {
        this.store = store;
        this.snooped = snooped;
        this.reportUnused = reportUnused;
        usedAtMillis = store.turns.monotonicMillis();
    }

    void touch() {
        usedAtMillis = store.turns.monotonicMillis();
    }

    /** A cheap part of {@link #isUnused}. */
    boolean looksUnused() {
        return store.links.isEmpty()
                && store.state.events.size() == 0
                && store.publishers.isUnused()
                && store.subscriptions.count() == 0
                && store.state.settings().autoCreated();
    }

    boolean isUnused() {
        return looksUnused()
                && store.holders.isEmpty()
                && !snooped.getAsBoolean()
                && store.commits.isIdle()
                && !store.awaitsLinks()
                && !store.readers.expectsAny()
                && store.state.settings().isAsFirstUseMadeIt();
    }

    /** A publisher that was cut off from the leader may still come back to a store that it has written to. */
    boolean isLongUnused() {
        return isUnused() && store.state.links.isEmpty() && store.turns.monotonicMillis() - usedAtMillis >= IDLE_MILLIS;
    }

    void tick() {
        if (!looksUnused()) {
            touch();
        } else if (store.turns.monotonicMillis() >= Math.max(reportsAtMillis, usedAtMillis + IDLE_MILLIS)
                && isLongUnused()) {
            // The catalog may have a reason to spare it, which may pass.
            reportsAtMillis = store.turns.monotonicMillis() + IDLE_MILLIS;
            reportUnused.run();
        }
    }
}
