package io.trunkline.amqp.internal.limits;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** What a listener's connections count together. */
public final class ListenerCounters {
    public final AtomicInteger connections = new AtomicInteger();
    public final AtomicInteger sessions = new AtomicInteger();
    public final AtomicInteger links = new AtomicInteger();
    public final AtomicInteger transactions = new AtomicInteger();
    public final AtomicLong transactionBytes = new AtomicLong();
    public final AtomicInteger deletedTemporaries = new AtomicInteger();
    public final LongAdder incomingBytes = new LongAdder();
    public final LongAdder received = new LongAdder();
    public final LongAdder sent = new LongAdder();
    public final LongAdder rejected = new LongAdder();
    public final LongAdder unknown = new LongAdder();
    public final DroppedMessages dropped = new DroppedMessages();
    public final LongAdder timedOutTransactions = new LongAdder();
    public final LongAdder failed = new LongAdder();
    public volatile String lastFailure = "";

    /** Counts one more, unless that would pass the limit. */
    public static boolean admit(AtomicInteger count, int limit) {
        return count.getAndUpdate(now -> now < limit ? now + 1 : now) < limit;
    }
}
