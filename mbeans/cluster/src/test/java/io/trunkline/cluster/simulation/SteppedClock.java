package io.trunkline.cluster.simulation;

import io.trunkline.broker.spi.runtime.StoreClock;

/** Moves only when the simulation says so. */
final class SteppedClock implements StoreClock {
    private long nowMillis = 1_000_000;

    void pass(long millis) {
        nowMillis += millis;
    }

    @Override
    public long wallMillis() {
        return nowMillis;
    }

    @Override
    public long monotonicMillis() {
        return nowMillis;
    }
}
