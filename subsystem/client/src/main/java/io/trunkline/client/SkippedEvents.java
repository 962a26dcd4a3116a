package io.trunkline.client;

import io.trunkline.client.internal.ClientContext;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;

/** Counts the events of one reader that cannot be decoded. It logs the first, the second, the fourth and so on. */
final class SkippedEvents {
    private final String address;
    private final AtomicLong count = new AtomicLong();

    SkippedEvents(String address) {
        this.address = address;
    }

    /** Null for an event that is skipped. */
    @Nullable
    Message<?> decode(Delivery delivery) {
        try {
            return delivery.message();
        } catch (ClientException | RuntimeException e) {
            long total = count.incrementAndGet();
            if (Long.bitCount(total) == 1) {
                ClientContext.LOG.log(
                        Level.WARNING,
                        "Skipped an event of '" + address + "' that cannot be decoded (" + total + " so far)",
                        e);
            }
            return null;
        }
    }

    long count() {
        return count.get();
    }
}
