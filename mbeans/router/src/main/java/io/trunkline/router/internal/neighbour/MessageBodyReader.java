package io.trunkline.router.internal.neighbour;

import io.trunkline.messaging.spi.message.MalformedMessageException;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RouterProtocolException;
import org.jspecify.annotations.Nullable;

/** Reads the messages that a neighbour sends, and joins those that come in pieces. */
public final class MessageBodyReader {
    private static final int LARGEST_BYTES = 1 << 30;

    /** Gets a message once it is whole, or null if there was no memory for it. */
    public interface Receiver {
        void receive(int size, @Nullable Message message);
    }

    private final MemoryBudget memory;
    private PublisherStamp stamp = PublisherStamp.ANONYMOUS;
    private @Nullable Receiver waiting;
    private byte @Nullable [] large;
    private int size;
    private int position;

    MessageBodyReader(MemoryBudget memory) {
        this.memory = memory;
    }

    void user(String user) {
        stamp = new PublisherStamp(user);
    }

    public void read(RecordDecoder in, Receiver receiver) {
        if (waiting != null) {
            throw new RouterProtocolException("a message began before the last had ended");
        }
        size = in.upTo(LARGEST_BYTES, "the size of a message");
        if (size <= RecordEncoder.PIECE_BYTES) {
            byte[] bytes = new byte[size];
            in.copy(bytes, 0, size);
            receiver.receive(size, parse(bytes));
        } else {
            waiting = receiver;
            position = 0;
            large = size <= memory.limitBytes() / 8 * 3 && memory.tryCharge(size) ? new byte[size] : null;
        }
    }

    void piece(RecordDecoder in) {
        Receiver receiver = waiting;
        if (receiver == null) {
            throw new RouterProtocolException("a piece belongs to no message");
        }
        int length = in.upTo(size - position, "the length of a piece");
        byte[] bytes = large;
        if (bytes == null) {
            in.pass(length);
        } else {
            in.copy(bytes, position, length);
        }
        position += length;
        if (position == size) {
            drop();
            receiver.receive(size, bytes == null ? null : parse(bytes));
        }
    }

    private Message parse(byte[] bytes) {
        try {
            return Message.parse(bytes, stamp);
        } catch (MalformedMessageException e) {
            throw new RouterProtocolException(String.valueOf(e.getMessage()));
        }
    }

    void drop() {
        if (large != null) {
            memory.charge(-large.length);
        }
        large = null;
        waiting = null;
    }
}
