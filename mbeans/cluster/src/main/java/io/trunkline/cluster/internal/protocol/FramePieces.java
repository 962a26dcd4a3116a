package io.trunkline.cluster.internal.protocol;

import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;

/**
 * Sends a frame's large messages ahead of it in pieces. The sender then needs no second copy of a message, the receiver
 * fills the array that the message keeps, and a long transfer is not taken for silence.
 */
public final class FramePieces {
    static final int PIECE_BYTES = 256 << 10;

    /** A null body. It stands in the frame for a message that went ahead, and carries its stamp. */
    private static final byte[] PLACEHOLDER = {0, 0x53, 0x77, 0x40};

    private FramePieces() {}

    /** The frames that go on the wire for this one. Each piece is copied only when it is asked for. */
    public static Iterator<GatewayFrame> split(GatewayFrame frame) {
        List<Message> messages = messagesOf(frame);
        return nextLarge(messages, 0) == messages.size() ? List.of(frame).iterator() : new Splitter(frame, messages);
    }

    private static int nextLarge(List<Message> messages, int from) {
        int place = from;
        while (place < messages.size() && messages.get(place).size() <= PIECE_BYTES) {
            place++;
        }
        return place;
    }

    private static final class Splitter implements Iterator<GatewayFrame> {
        private final GatewayFrame frame;
        private final List<Message> messages;
        private int place;
        private int offset;

        Splitter(GatewayFrame frame, List<Message> messages) {
            this.frame = frame;
            this.messages = new ArrayList<>(messages);
            place = nextLarge(messages, 0);
        }

        @Override
        public boolean hasNext() {
            return place <= messages.size();
        }

        @Override
        public GatewayFrame next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            if (place == messages.size()) {
                place++;
                return with(frame, messages);
            }
            Message message = messages.get(place);
            int end = Math.min(message.size(), offset + PIECE_BYTES);
            var piece = new GatewayFrame.Piece(place, message.size(), Arrays.copyOfRange(message.bytes(), offset, end));
            offset = end;
            if (end == message.size()) {
                messages.set(place, Message.parse(PLACEHOLDER, message.stamp()));
                place = nextLarge(messages, place);
                offset = 0;
            }
            return piece;
        }
    }

    /** The receiving end of one connection. Its methods throw {@link IllegalArgumentException} for pieces that do not fit. */
    public static final class Joiner {
        private final long mostBytes;
        private final Map<Integer, ByteBuffer> byPlace = new HashMap<>();

        public Joiner(long mostBytes) {
            this.mostBytes = mostBytes;
        }

        /** Returns the bytes that it has allocated for it. */
        public int add(GatewayFrame.Piece piece) {
            boolean first = !byPlace.containsKey(piece.place());
            if (piece.messageBytes() > mostBytes) {
                throw new IllegalArgumentException("a message of " + piece.messageBytes()
                        + " bytes is larger than this node's memory budget of " + mostBytes);
            }
            ByteBuffer message =
                    byPlace.computeIfAbsent(piece.place(), unused -> ByteBuffer.allocate(piece.messageBytes()));
            if (piece.bytes().length > message.remaining()) {
                throw new IllegalArgumentException(
                        "the pieces of a message exceed its " + message.capacity() + " bytes");
            }
            message.put(piece.bytes());
            return first ? piece.messageBytes() : 0;
        }

        /** Returns the frame with the messages that came ahead of it. */
        @SuppressWarnings("ByteBufferBackingArray")
        public GatewayFrame complete(GatewayFrame frame) {
            if (byPlace.isEmpty()) {
                return frame;
            }
            List<Message> messages = new ArrayList<>(messagesOf(frame));
            byPlace.forEach((place, bytes) -> {
                if (bytes.hasRemaining() || place < 0 || place >= messages.size()) {
                    throw new IllegalArgumentException(
                            "the pieces of a message do not fit the frame that follows them");
                }
                messages.set(
                        place, Message.parse(bytes.array(), messages.get(place).stamp()));
            });
            byPlace.clear();
            return with(frame, messages);
        }
    }

    private static List<Message> messagesOf(GatewayFrame frame) {
        if (frame instanceof GatewayFrame.Send send) {
            return send.messages();
        }
        if (frame instanceof GatewayFrame.Deliver deliver) {
            return messagesOf(deliver.deliveries());
        }
        return frame instanceof GatewayFrame.Answer answer ? messagesOf(answer.events()) : List.of();
    }

    public static List<Message> messagesOf(List<Delivery> events) {
        List<Message> messages = new ArrayList<>(events.size());
        events.forEach(event -> messages.add(event.message()));
        return messages;
    }

    private static GatewayFrame with(GatewayFrame frame, List<Message> messages) {
        if (frame instanceof GatewayFrame.Send send) {
            return new GatewayFrame.Send(send.link(), send.transaction(), send.firstUnanswered(), messages);
        }
        if (frame instanceof GatewayFrame.Deliver deliver) {
            return new GatewayFrame.Deliver(deliver.link(), with(deliver.deliveries(), messages));
        }
        var answer = (GatewayFrame.Answer) frame;
        return new GatewayFrame.Answer(
                answer.call(), answer.result(), with(answer.events(), messages), null, false, false);
    }

    private static List<Delivery> with(List<Delivery> events, List<Message> messages) {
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
