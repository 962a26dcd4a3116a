package io.trunkline.mux.internal.runtime.serialization;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.internal.wire.FrameCodec;
import io.trunkline.mux.internal.wire.MalformedFrameException;
import io.trunkline.mux.spi.ordered.LogRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.EmptyMessage;
import org.jgroups.Message;
import org.jgroups.util.ByteArray;
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Application messages inside a batch. Each is a 32-bit word (length, then two flag bits) and its bytes: the bare payload
 * of a plain {@link BytesMessage}, or else the full form. That is a byte of
 * options, the fields that they announce, a type, and JGroups' own encoding without addresses. Saved states and the logs of
 * ordered services store this form.
 */
public final class MessageCodec {
    private static final int FULL_FORM = 1;
    private static final int NOT_FOR_SENDER = 2;
    private static final int FLAG_BITS = 2;

    // The options of the full form.
    private static final int HAS_SOURCE = 1;
    private static final int RECEIPT_SHIFT = 1;

    /** What a message has to do with {@link Message.Flag#RSVP}. All but the first come with the sender's number for it. */
    public enum Receipt {
        NONE,
        WHEN_CONSUMED,
        WHEN_ARRIVED,
        /** Not a message for the application, but the answer to one of the other two. */
        GIVEN
    }

    private static final List<Receipt> RECEIPT_CODES =
            List.of(Receipt.NONE, Receipt.WHEN_CONSUMED, Receipt.WHEN_ARRIVED, Receipt.GIVEN);

    /** A message ready to be appended. A plain one still shares the caller's array. */
    public record Encoded(int flags, ByteArray bytes) implements LogRecord {
        @Override
        public int size() {
            return Integer.BYTES + bytes.getLength();
        }

        @Override
        public void writeTo(ByteArrayDataOutputStream out) {
            out.writeInt(bytes.getLength() << FLAG_BITS | flags);
            out.write(bytes.getArray(), bytes.getOffset(), bytes.getLength());
        }

        public ByteArray alone() {
            var out = new ByteArrayDataOutputStream(FrameCodec.ROOM_BYTES + size());
            out.position(FrameCodec.ROOM_BYTES);
            writeTo(out);
            return FrameCodec.afterRoom(out.buffer(), out.position());
        }
    }

    private MessageCodec() {}

    /** Whether the message is bytes and nothing else. */
    public static boolean isPlain(Message message) {
        return message.getClass() == BytesMessage.class
                && message.getArray() != null
                && message.getFlags(false) == 0
                && message.getNumHeaders() == 0;
    }

    /** For a message that {@link #isPlain}, from a sender with no generated address. */
    public static Encoded encodePlain(Message message) {
        return new Encoded(flags(message), new ByteArray(message.getArray(), message.getOffset(), length(message)));
    }

    private static int flags(Message message) {
        return message.isFlagSet(Message.TransientFlag.DONT_LOOPBACK) ? NOT_FOR_SENDER : 0;
    }

    /** The full form. The {@code source} is the sender's generated address, if it has one. */
    public static Encoded encode(Message message, @Nullable Address source, Receipt receipt, long receiptNumber) {
        var out = new ByteArrayDataOutputStream(length(message) + 128, true);
        try {
            out.writeByte((source == null ? 0 : HAS_SOURCE) | RECEIPT_CODES.indexOf(receipt) << RECEIPT_SHIFT);
            if (receipt != Receipt.NONE) {
                out.writeLong(receiptNumber);
            }
            if (source != null) {
                Util.writeAddress(source, out);
            }
            out.writeShort(message.getType());
            message.writeToNoAddrs(message.getSrc(), out);
        } catch (IOException e) {
            throw new IllegalArgumentException("the message cannot be encoded: " + e, e);
        }
        return new Encoded(flags(message) | FULL_FORM, out.getBuffer());
    }

    public static Encoded receipt(long number) {
        return encode(new EmptyMessage(), null, Receipt.GIVEN, number);
    }

    private static int length(Message message) {
        int bytes = message.getLength();
        if (bytes > MuxChannel.MAX_MESSAGE_BYTES) {
            throw new IllegalArgumentException("a message of " + bytes + " bytes is over the limit of "
                    + MuxChannel.MAX_MESSAGE_BYTES + "; split it, or move it as state");
        }
        return bytes;
    }

    /** Walks a batch. Every message gets an array of its own, since the batch may still be forwarded. */
    public static final class Reader {
        private final ByteBuffer batch;
        private int flags;
        private int start;

        public Reader(ByteArray payload) {
            batch = ByteBuffer.wrap(payload.getArray(), payload.getOffset(), payload.getLength());
        }

        /** Moves to the next message; a batch that is cut short throws {@link MalformedFrameException}. */
        public boolean advance() {
            if (!batch.hasRemaining()) {
                return false;
            }
            int left = batch.remaining() - Integer.BYTES;
            if (left < 0 || batch.getInt(batch.position()) >>> FLAG_BITS > left) {
                throw new MalformedFrameException("a batch ends within a message");
            }
            flags = batch.getInt();
            start = batch.position();
            batch.position(start + (flags >>> FLAG_BITS));
            return true;
        }

        public boolean notForSender() {
            return (flags & NOT_FOR_SENDER) != 0;
        }

        public boolean isPlain() {
            return (flags & FULL_FORM) == 0;
        }

        public Receipt receipt() {
            return isPlain() || batch.position() - start <= Long.BYTES
                    ? Receipt.NONE
                    : RECEIPT_CODES.get((batch.get(start) >> RECEIPT_SHIFT) & 3);
        }

        public long receiptNumber() {
            return batch.getLong(start + 1);
        }

        public Message plainMessage(Address sender, @Nullable Address destination) {
            return new BytesMessage()
                    .setArray(Arrays.copyOfRange(batch.array(), start, batch.position()))
                    .setSrc(sender)
                    .setDest(destination);
        }

        /** The {@code sender} is the stack's address, for which the message may carry a generated one. */
        public Message message(Address sender, @Nullable Address destination, FilteredMessages messages)
                throws IOException, ClassNotFoundException, UnreadableMessageException {
            if (isPlain()) {
                return plainMessage(sender, destination);
            }
            var in = new ByteArrayDataInputStream(batch.array(), start, batch.position() - start);
            int options = in.readByte();
            in.skipBytes(receipt() == Receipt.NONE ? 0 : Long.BYTES);
            Address source = (options & HAS_SOURCE) == 0 ? sender : Util.readAddress(in);
            Message message = messages.create(in.readShort()).setSrc(source).setDest(destination);
            try {
                message.readFrom(in);
            } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError e) {
                throw new UnreadableMessageException(message, e);
            }
            return message;
        }
    }
}
