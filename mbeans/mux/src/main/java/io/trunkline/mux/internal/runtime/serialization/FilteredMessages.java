package io.trunkline.mux.internal.runtime.serialization;

import java.io.DataInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.jgroups.BatchMessage;
import org.jgroups.BytesMessage;
import org.jgroups.CompositeMessage;
import org.jgroups.Message;
import org.jgroups.MessageFactory;
import org.jgroups.NioMessage;
import org.jgroups.ObjectMessage;
import org.jgroups.blocks.MethodCall;
import org.jgroups.util.ByteArray;
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jgroups.util.SizeStreamable;
import org.jgroups.util.Streamable;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/** Makes JGroups' kinds of messages so that they read their objects through one application's {@link ObjectReader}. */
public final class FilteredMessages {
    /** What precedes the object in an ObjectMessage's payload: a flag, the wrapper's magic number and a length. */
    private static final int WRAPPER_BYTES = 1 + Short.BYTES + Integer.BYTES;

    public final ObjectReader objects;

    public FilteredMessages(ClassLoader loader) {
        objects = new ObjectReader(loader);
    }

    /** An empty message, for {@link Message#readFrom}. */
    Message create(short type) {
        return switch (type) {
            case Message.BYTES_MSG -> new FilteredBytesMessage();
            case Message.NIO_MSG -> new FilteredNioMessage();
            case Message.OBJ_MSG -> new FilteredObjectMessage();
            case Message.COMPOSITE_MSG -> new FilteredCompositeMessage();
            case Message.EARLYBATCH_MSG -> new FilteredBatchMessage();
            default -> MessageFactory.create(type);
        };
    }

    /** Throws what its receivers would, since they cannot tell a sender that waits for no answer. */
    public void requireReadable(Message message) {
        if (message instanceof CompositeMessage parts) {
            parts.forEach(this::requireReadable);
        } else if (message instanceof BatchMessage parts) {
            parts.forEach(this::requireReadable);
        } else if (holdsObject(message)) {
            ByteArray bytes = message instanceof ObjectMessage object ? serialized(object) : array(message);
            if (bytes != null && ObjectReader.mayBeRefused(bytes)) {
                read(objects, bytes);
            }
        }
    }

    /** A message of bytes reads its object only when a dispatcher asks for it, which is too late to report a failure. */
    public static Message withObjectChecked(Message message) throws UnreadableMessageException {
        if (message.isFlagSet(Message.Flag.SERIALIZED) && !(message instanceof ObjectMessage)) {
            try {
                message.getObject();
            } catch (RuntimeException e) {
                throw new UnreadableMessageException(message, e);
            }
        }
        return message;
    }

    /** The bytes that the message will send of its object, or null if no filter applies to it. */
    private static @Nullable ByteArray serialized(ObjectMessage message) {
        Object object = message.getObject();
        if (Util.isPrimitiveType(object) || (object instanceof Streamable && !(object instanceof MethodCall))) {
            return null;
        }
        var out = new ByteArrayDataOutputStream(message.getLength());
        try {
            message.writePayload(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ByteArray(out.buffer(), WRAPPER_BYTES, out.position() - WRAPPER_BYTES);
    }

    private static ByteArray array(Message message) {
        return message.hasArray()
                ? new ByteArray(message.getArray(), message.getOffset(), message.getLength())
                : new ByteArray(message.getArray());
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T> @Nullable T read(ObjectReader reader, ByteArray bytes) {
        try {
            return (T) reader.read(bytes);
        } catch (IOException | ClassNotFoundException | LinkageError e) {
            throw new IllegalArgumentException("the object cannot be read: " + e, e);
        }
    }

    private static boolean holdsObject(Message message) {
        return message.isFlagSet(Message.Flag.SERIALIZED) && message.hasPayload();
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private <T> @Nullable T readObject(Message message, @Nullable ClassLoader loader) {
        return read(loader == null ? objects : new ObjectReader(loader), array(message));
    }

    private Message[] readParts(int count, Message whole, DataInput in) throws IOException, ClassNotFoundException {
        var parts = new Message[count];
        for (int i = 0; i < count; i++) {
            parts[i] = create(in.readShort()).setDest(whole.getDest()).setSrc(whole.getSrc());
            parts[i].readFrom(in);
        }
        return parts;
    }

    private final class FilteredBytesMessage extends BytesMessage {
        @Override
        public Supplier<Message> create() {
            return FilteredBytesMessage::new;
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals")
        public <T> @Nullable T getObject(@Nullable ClassLoader loader) {
            return holdsObject(this) ? readObject(this, loader) : super.getObject(loader);
        }
    }

    private final class FilteredNioMessage extends NioMessage {
        @Override
        public Supplier<Message> create() {
            return FilteredNioMessage::new;
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals")
        public <T> @Nullable T getObject(@Nullable ClassLoader loader) {
            return holdsObject(this) ? readObject(this, loader) : super.getObject(loader);
        }
    }

    private final class FilteredObjectMessage extends ObjectMessage {
        private @Nullable SizeStreamable received;
        private int receivedBytes;

        @Override
        public void readPayload(DataInput in) throws IOException, ClassNotFoundException {
            var bytes = (ByteArrayDataInputStream) in;
            int start = bytes.position();
            obj = (SizeStreamable) objects.readStreamable(in);
            received = obj;
            receivedBytes = bytes.position() - start;
        }

        /** JGroups would serialize the object again to learn this. */
        @Override
        @SuppressWarnings("ReferenceEquality")
        public int getLength() {
            return obj != null && obj == received ? receivedBytes : super.getLength();
        }
    }

    private final class FilteredCompositeMessage extends CompositeMessage {
        @Override
        public void readPayload(DataInput in) throws IOException, ClassNotFoundException {
            index = in.readInt();
            msgs = readParts(index, this, in);
        }
    }

    private final class FilteredBatchMessage extends BatchMessage {
        @Override
        public void readPayload(DataInput in) throws IOException, ClassNotFoundException {
            index = in.readInt();
            orig_src = Util.readAddress(in);
            msgs = readParts(index, this, in);
        }
    }
}
