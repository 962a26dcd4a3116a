package io.trunkline.peering.spi.frame;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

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
    public static Iterator<PeerFrame> split(PeerFrame frame) {
        List<Message> messages = frame.messages();
        return nextLarge(messages, 0) == messages.size() ? List.of(frame).iterator() : new Splitter(frame, messages);
    }

    private static int nextLarge(List<Message> messages, int from) {
        int place = from;
        while (place < messages.size() && messages.get(place).size() <= PIECE_BYTES) {
            place++;
        }
        return place;
    }

    private static final class Splitter implements Iterator<PeerFrame> {
        private final PeerFrame frame;
        private final List<Message> messages;
        private int place;
        private int offset;

        Splitter(PeerFrame frame, List<Message> messages) {
            this.frame = frame;
            this.messages = new ArrayList<>(messages);
            place = nextLarge(messages, 0);
        }

        @Override
        public boolean hasNext() {
            return place <= messages.size();
        }

        @Override
        public PeerFrame next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            if (place == messages.size()) {
                place++;
                return frame.withMessages(messages);
            }
            Message message = messages.get(place);
            int end = Math.min(message.size(), offset + PIECE_BYTES);
            var piece = new LinkFrame.Piece(place, message.size(), Arrays.copyOfRange(message.bytes(), offset, end));
            offset = end;
            if (end == message.size()) {
                messages.set(place, Message.parse(PLACEHOLDER, message.stamp()));
                place = nextLarge(messages, place);
                offset = 0;
            }
            return piece;
        }
    }

    /** The receiving end of one connection. Any thread may close it. */
    public static final class Joiner {
        private final MemoryBudget memory;
        private final boolean charges;
        private final Map<Integer, ByteBuffer> byPlace = new HashMap<>();
        private boolean closed;

        /** With {@code charges}, a message is charged while its pieces arrive. Without, it has been reserved. */
        public Joiner(MemoryBudget memory, boolean charges) {
            this.memory = memory;
            this.charges = charges;
        }

        /** Keeps a piece, and returns any other frame whole. Throws {@link IllegalArgumentException} if pieces do not fit. */
        public synchronized @Nullable PeerFrame take(PeerFrame frame) {
            if (closed) {
                return null;
            }
            if (frame instanceof LinkFrame.Piece piece) {
                add(piece);
                return null;
            }
            return byPlace.isEmpty() ? frame : complete(frame);
        }

        private void add(LinkFrame.Piece piece) {
            ByteBuffer message = byPlace.computeIfAbsent(piece.place(), unused -> allocate(piece.messageBytes()));
            if (piece.bytes().length > message.remaining()) {
                throw new IllegalArgumentException(
                        "the pieces of a message exceed its " + message.capacity() + " bytes");
            }
            message.put(piece.bytes());
        }

        private ByteBuffer allocate(int bytes) {
            if (heldBytes() + bytes > memory.limitBytes()) {
                throw new IllegalArgumentException("a message of " + bytes
                        + " bytes is larger than this node's memory budget of " + memory.limitBytes());
            }
            ByteBuffer message = ByteBuffer.allocate(bytes);
            memory.charge(charges ? bytes : 0);
            return message;
        }

        private long heldBytes() {
            return byPlace.values().stream().mapToLong(ByteBuffer::capacity).sum();
        }

        private void forgetPieces() {
            memory.charge(charges ? -heldBytes() : 0);
            byPlace.clear();
        }

        public synchronized void close() {
            closed = true;
            forgetPieces();
        }

        @SuppressWarnings("ByteBufferBackingArray")
        private PeerFrame complete(PeerFrame frame) {
            List<Message> messages = new ArrayList<>(frame.messages());
            byPlace.forEach((place, bytes) -> {
                if (bytes.hasRemaining() || place < 0 || place >= messages.size()) {
                    throw new IllegalArgumentException(
                            "the pieces of a message do not fit the frame that follows them");
                }
                messages.set(
                        place, Message.parse(bytes.array(), messages.get(place).stamp()));
            });
            forgetPieces();
            return frame.withMessages(messages);
        }
    }
}
