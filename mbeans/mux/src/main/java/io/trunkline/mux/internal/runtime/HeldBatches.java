package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.internal.protocol.Cut;
import io.trunkline.mux.internal.protocol.Delivery;
import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.StreamId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * What arrives while a service waits for state. It is stored on a lane of its own, so that it holds back no credit
 * however long {@code setState} takes. Ordered multicasts can be dropped for a later snapshot; the rest cannot, so when
 * that finds no room it stays in memory and does hold credit.
 */
final class HeldBatches {
    private final Session session;
    private final Settings settings;
    private final Lane lane = Lane.serial();

    // Owned by the lane, then by whoever replays.
    private Part ordered;
    private final Part others;
    private boolean overflowReported;

    private final class Part {
        final BatchLog log = new BatchLog(settings.spoolDirectory());
        final List<Delivery> unstored = new ArrayList<>();

        void add(Delivery delivery, long capBytes) {
            if (unstored.isEmpty() && log.bytes() < capBytes) {
                try {
                    log.append(delivery.stream(), delivery.batch());
                    session.consumed(delivery);
                    return;
                } catch (IOException e) {
                    session.alarm("cannot spool to " + settings.spoolDirectory() + " (" + e
                            + "); senders wait until the service is ready");
                }
            }
            unstored.add(delivery);
        }

        void replay(BiConsumer<StreamId, Batch> reader) throws IOException {
            log.replay(reader);
            unstored.forEach(delivery -> reader.accept(delivery.stream(), delivery.batch()));
        }

        void close() {
            log.close();
            unstored.forEach(session::consumed);
        }
    }

    HeldBatches(Session session, Settings settings) {
        this.session = session;
        this.settings = settings;
        ordered = new Part();
        others = new Part();
    }

    void add(Delivery delivery) {
        lane.execute(() -> {
            if (!Cut.applies(delivery.stream(), delivery.batch())) {
                others.add(delivery, settings.spoolBytes());
                return;
            }
            ordered.add(delivery, Long.MAX_VALUE);
            if (ordered.log.bytes() > settings.spoolBytes() && !overflowReported) {
                overflowReported = true;
                session.alarm(
                        "over " + settings.spoolBytes()
                                + " bytes of messages came before the state; the flush is retried. If this repeats, raise SpoolBytes");
                session.request(ServiceRequests::heldTooMuch);
            }
        });
    }

    void dropOrdered() {
        lane.execute(() -> {
            ordered.close();
            ordered = new Part();
            overflowReported = false;
        });
    }

    /** Reads everything back, once nothing more is added, and frees it. */
    void replay(BiConsumer<StreamId, Batch> reader) throws IOException {
        CompletableFuture.runAsync(() -> {}, lane).join();
        try {
            ordered.replay(reader);
            others.replay(reader);
        } finally {
            discard();
        }
    }

    void discard() {
        lane.execute(() -> {
            ordered.close();
            others.close();
        });
    }
}
