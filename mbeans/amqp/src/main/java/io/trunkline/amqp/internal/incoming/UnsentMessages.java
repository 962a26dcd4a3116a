package io.trunkline.amqp.internal.incoming;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;

/**
 * A session's messages for one address that have not gone to it yet. All its links to that address share it, since JMS
 * promises order for a session and not just for a producer.
 */
final class UnsentMessages {
    private final Map<String, UnsentMessages> all;
    private final String address;
    private final ArrayDeque<IncomingDelivery> unsent = new ArrayDeque<>(0);
    private int publishers;

    private UnsentMessages(Map<String, UnsentMessages> all, String address) {
        this.all = all;
        this.address = address;
    }

    /** For one more publisher, which must {@link #leave}. */
    static UnsentMessages join(Map<String, UnsentMessages> all, String address) {
        UnsentMessages outbox = all.computeIfAbsent(address, unused -> new UnsentMessages(all, address));
        outbox.publishers++;
        return outbox;
    }

    void add(IncomingDelivery delivery) {
        unsent.add(delivery);
    }

    /** Stops at the first message whose publisher is not attached, or has no credit. */
    void handOver() {
        boolean moved = true;
        while (moved && !unsent.isEmpty()) {
            moved = requireNonNull(unsent.element().publisher).takeFrom(unsent);
        }
    }

    List<IncomingDelivery> of(DestinationPublisher publisher) {
        return unsent.stream()
                .filter(delivery -> delivery.publisher == publisher)
                .toList();
    }

    /** Returns the publisher's messages, and lets those behind them go. */
    List<IncomingDelivery> leave(DestinationPublisher publisher) {
        List<IncomingDelivery> left = of(publisher);
        unsent.removeIf(delivery -> delivery.publisher == publisher);
        if (--publishers == 0) {
            all.remove(address);
        }
        handOver();
        return left;
    }
}
