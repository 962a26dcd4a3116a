package io.trunkline.mux.internal.runtime.service;

import io.trunkline.mux.internal.wire.StreamBatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** One service's counters, over all its connections. */
public final class ServiceCounters {
    public final LongAdder messagesSent = new LongAdder();
    public final LongAdder bytesSent = new LongAdder();
    public final LongAdder messagesReceived = new LongAdder();
    public final LongAdder bytesReceived = new LongAdder();
    public final LongAdder messagesReplayed = new LongAdder();
    public final LongAdder unorderedDropped = new LongAdder();
    public final LongAdder backlogMessages = new LongAdder();
    public final LongAdder backlogBytes = new LongAdder();
    public final LongAdder callbackFailures = new LongAdder();
    public final LongAdder statesReceived = new LongAdder();
    public final LongAdder statesProvided = new LongAdder();
    public volatile long lastStateBytes;
    public volatile long lastStateMillis;
    public volatile String lastStateProvider = "";
    public volatile String lastProblem = "";

    public volatile long stateWantedNanos;

    public void stateInstalled(String provider, long bytes) {
        lastStateProvider = provider;
        lastStateBytes = bytes;
        lastStateMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - stateWantedNanos);
        statesReceived.increment();
    }

    public void addBacklog(StreamBatch batch, int sign) {
        backlogMessages.add(sign * (long) batch.messages());
        backlogBytes.add(sign * (long) batch.payload().getLength());
    }
}
