package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.internal.protocol.Delivery;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The unicasts and out-of-band messages that arrive while a service waits for state. They are stored on a lane of their
 * own, so that they hold back no credit however long {@code setState} takes. No snapshot can stand in for them, so when
 * they find no room they stay in memory and do hold credit.
 */
final class HeldBatches {
    private final CoreLink link;
private final Consumer<String> alarm;
    private final Settings settings;
    private final Lane lane = Lane.serial();

    // Owned by the lane, then by whoever replays.
    private final BatchLog log;
    private final List<Delivery> unstored = new ArrayList<>();
    private boolean unwritable;

    HeldBatches(CoreLink link, Consumer<String> alarm, Settings settings) {
        this.link = link;
this.alarm = alarm;
        this.settings = settings;
        log = new BatchLog(settings.spoolDirectory());
    }

    void add(Delivery delivery) {
        lane.execute(() -> {
            if (unwritable || log.bytes() >= settings.limits().spoolBytes()) {
                unstored.add(delivery);
                return;
            }
            try {
                log.append(new Spooled(delivery.stream(), delivery.batch()));
            } catch (IOException e) {
                unwritable = true;
                alarm.accept(e.getMessage() + "; senders wait until the service is ready");
            }
            link.consumed(delivery);
        });
    }

    /** Reads everything back, once nothing more is added, and frees it. */
    void replay(BatchRecords.Sink reader) throws IOException {
        try {
            CompletableFuture.supplyAsync(log::contents, lane).join().forEach(reader);
            for (Delivery delivery : unstored) {
                reader.accept(new Spooled(delivery.stream(), delivery.batch()));
            }
        } finally {
            discard();
        }
    }

    void discard() {
        lane.execute(() -> {
            log.close();
            unstored.forEach(link::consumed);
        });
    }
}
