package io.trunkline.mux.internal.protocol.delivery;

import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StreamAdmission;
import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The receiving end of a stream: puts batches in order, and keeps multicasts in case their sender dies. */
public final class InboundStream {
    public final StreamId id;
    final RetainedBatches retained = new RetainedBatches();

    /** Of the admission in force; 0 before the first. */
    long epoch;

    /** Batches {@code (base, position]} have been received without a gap. */
    public long base;

    public long position;

    long backlogBytes;
    long consumedSinceAck;

    /** The sender has said that there is no more, and that everyone has it all. */
    boolean complete;

    private final NavigableMap<Long, StreamBatch> early = new TreeMap<>();
    private long earlyBytes;
    private long stable;
    private long common;
    private long positionAtLastStatus = -1;
    private long resendAskedInTick = -MuxLimits.REPEAT_TICKS;
    private long positionAtLastResend = -1;

    /** Batches through {@code floor} were received before a partition, and must not come again. */
    InboundStream(StreamId id, long floor) {
        this.id = id;
        skipTo(floor);
    }

    boolean admitted() {
        return epoch > 0;
    }

    void admit(StreamAdmission admission) {
        epoch = admission.epoch();
        if (admission.base() > position) {
            skipTo(admission.base());
        }
    }

    /** Notes what the sender says of its receivers. Frames may come out of order. */
    void noteStable(long newStable, long newCommon) {
        stable = Math.max(stable, newStable);
        common = Math.max(common, newCommon);
    }

    /** Whether the sender counts batches as stable that a missing host lacks. */
    public boolean outrunsAHost() {
        return common < stable;
    }

    private void skipTo(long number) {
        base = number;
        position = number;

        retained.dropThrough(number);
        dropEarlyThrough(number);
    }

    void dropEarlyThrough(long number) {
        while (!early.isEmpty() && early.firstKey() <= number) {
            earlyBytes -= early.pollFirstEntry().getValue().weight();
        }
    }

    /** Past {@code mostBytes} a batch is ignored; it is asked for again when there is room. */
    void offer(StreamBatch batch, long mostBytes) {
        long waitingBytes = batch.number() == position + 1 ? backlogBytes : backlogBytes + earlyBytes;
        if (batch.number() > position && waitingBytes < mostBytes && early.putIfAbsent(batch.number(), batch) == null) {
            earlyBytes += batch.weight();
        }
    }

    /** The next batch in order, if it is here. */
    @Nullable
    StreamBatch next() {
        StreamBatch batch = admitted() ? early.remove(position + 1) : null;
        if (batch != null) {
            earlyBytes -= batch.weight();
            position++;
            backlogBytes += batch.weight();
            if (id.isMulticast()) {
                retained.add(batch);
            }
        }
        return batch;
    }

    /** A gap that outlasts two statuses is a loss; a shorter one is usually two threads racing to send. */
    MuxFrame.@Nullable Resend gapBelow(long last, long tick) {
        boolean missing = admitted() && position < last && !early.containsKey(position + 1);
        boolean stuck = missing && position == positionAtLastStatus;
        positionAtLastStatus = missing ? position : -1;
        if (!stuck || (position == positionAtLastResend && tick < resendAskedInTick + MuxLimits.REPEAT_TICKS)) {
            return null;
        }
        resendAskedInTick = tick;
        positionAtLastResend = position;
        return new MuxFrame.Resend(id, position, early.isEmpty() ? last : Math.min(last, early.firstKey() - 1));
    }
}
