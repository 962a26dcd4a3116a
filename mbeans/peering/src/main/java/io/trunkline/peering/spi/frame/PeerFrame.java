package io.trunkline.peering.spi.frame;

import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What one node tells another: a {@link LinkFrame}, or a frame of the protocol that shares its connection. */
public interface PeerFrame {
    /** The messages in it, of which {@link FramePieces} sends the large ones ahead. */
    default List<Message> messages() {
        return List.of();
    }

    /** The same frame with these in place of its {@link #messages()}. */
    default PeerFrame withMessages(List<Message> others) {
        return this;
    }

    static List<Message> messagesOf(List<Delivery> events) {
        List<Message> messages = new ArrayList<>(events.size());
        events.forEach(event -> messages.add(event.message()));
        return messages;
    }

    static List<Delivery> with(List<Delivery> events, List<Message> messages) {
        return IntStream.range(0, events.size())
                .mapToObj(i -> {
                    Delivery event = events.get(i);
                    return new Delivery(
                            event.eventId(),
                            event.storedAtMillis(),
                            event.ttlMillis(),
                            event.deliveryCount(),
                            messages.get(i));
                })
                .toList();
    }
}
