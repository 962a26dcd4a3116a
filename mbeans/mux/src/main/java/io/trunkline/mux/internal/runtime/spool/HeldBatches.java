package io.trunkline.mux.internal.runtime.spool;

import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.runtime.service.ServiceCoreLink;
import io.trunkline.mux.internal.runtime.stack.MuxSettings;
import io.trunkline.mux.internal.runtime.threads.MuxExecutor;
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
public final class HeldBatches {
    private final ServiceCoreLink link;
    private final Consumer<String> alarm;
    private final MuxSettings settings;
    private final MuxExecutor lane = MuxExecutor.serial();

    // Owned by the lane, then by whoever replays.
    private final BatchLog log;
    private final List<BatchDelivery> unstored = new ArrayList<>();
    private boolean unwritable;

    public HeldBatches(ServiceCoreLink link, Consumer<String> alarm, MuxSettings settings) {
        this.link = link;
        this.alarm = alarm;
        this.settings = settings;
        log = new BatchLog(settings.spoolDirectory());
    }

    public void add(BatchDelivery delivery) {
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
    public void replay(BatchRecords.Sink reader) throws IOException {
        try {
            CompletableFuture.supplyAsync(log::contents, lane).join().forEach(reader);
            for (BatchDelivery delivery : unstored) {
                reader.accept(new Spooled(delivery.stream(), delivery.batch()));
            }
        } finally {
            discard();
        }
    }

    public void discard() {
        lane.execute(() -> {
            log.close();
            unstored.forEach(link::consumed);
        });
    }
}
