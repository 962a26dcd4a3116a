package io.trunkline.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.DataInput;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.MessageFactory;
import org.jgroups.Version;
import org.jgroups.protocols.TP;
import org.jgroups.util.Util;

/** A frame is a 32-bit length, then one message or a list of them in JGroups' own versioned format. */
public final class TransportFrames {
    static final int LENGTH_BYTES = Integer.BYTES;
    static final ByteBufAllocator ALLOCATOR = PooledByteBufAllocator.DEFAULT;

    private TransportFrames() {}

    /** Frames what JGroups has already encoded. */
    public static ByteBuf wrap(byte[] data, int offset, int length) {
        return ALLOCATOR.directBuffer(LENGTH_BYTES + length).writeInt(length).writeBytes(data, offset, length);
    }

    /** Reads a frame's body whole, so that nothing of a bad frame is delivered. */
    static List<Message> decode(ByteBuf body) throws ProtocolException {
        try {
            List<Message> messages = read(new ByteBufInputStream(body), body);
            if (body.isReadable()) {
                throw new ProtocolException(body.readableBytes() + " bytes follow its last message");
            }
            return messages;
        } catch (IOException | ClassNotFoundException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
            // JGroups' headers size their arrays from the wire, so garbage can ask for more than the heap has, and
            // its composite messages nest without a limit.
            throw new ProtocolException("it sent a frame that cannot be read: " + e);
        }
    }

    private static List<Message> read(DataInput in, ByteBuf body) throws IOException, ClassNotFoundException {
        short version = in.readShort();
        if (!Version.isBinaryCompatible(version)) {
            throw new ProtocolException(
                    "it is from JGroups %s, and this is %s".formatted(Version.print(version), Version.printVersion()));
        }
        if ((in.readByte() & TP.LIST) == 0) {
            return List.of(fill(create(in, body), in));
        }
        Address destination = Util.readAddress(in);
        Address sender = Util.readAddress(in);
        // The handshake has already compared the group's name.
        body.skipBytes(Math.max(0, in.readShort()));
        int count = in.readInt();
        if (count < 1 || count > body.readableBytes()) {
            throw new ProtocolException("it claims " + count + " messages");
        }
        List<Message> messages = new ArrayList<>(Math.min(count, 1_024));
        for (int i = 0; i < count; i++) {
            messages.add(fill(create(in, body).setDest(destination).setSrc(sender), in));
        }
        return messages;
    }

    private static Message create(DataInput in, ByteBuf body) throws IOException {
        short type = in.readShort();
        return type == Message.BYTES_MSG ? new CheckedBytesMessage(body.readableBytes()) : MessageFactory.create(type);
    }

    private static Message fill(Message message, DataInput in) throws IOException, ClassNotFoundException {
        message.readFrom(in);
        if (message.getSrc() == null) {
            throw new ProtocolException("a message has no sender");
        }
        return message;
    }

    /** Allocates no more than its frame can hold. */
    private static final class CheckedBytesMessage extends BytesMessage {
        private final int maxBytes;

        CheckedBytesMessage(int maxBytes) {
            this.maxBytes = maxBytes;
        }

        @Override
        public void readPayload(DataInput in) throws IOException {
            int claimed = in.readInt();
            if (claimed > maxBytes) {
                throw new ProtocolException("a message claims " + claimed + " bytes");
            }
            if (claimed >= 0) {
                array = new byte[claimed];
                length = claimed;
                in.readFully(array);
            }
        }
    }
}
