package io.trunkline.mux.internal.runtime.serialization;

import io.trunkline.mux.spi.ObjectFilter;
import java.io.DataInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.Arrays;
import org.jgroups.blocks.MethodCall;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.util.ByteArray;
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.ObjectWrapperSerializable;
import org.jgroups.util.Streamable;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Reads what JGroups has written of an object, with one application's class loader and filter. JGroups' own readers take
 * neither, so this follows their format as far as it leads to Java serialization, and leaves the rest to them.
 */
public final class ObjectReader {
    // The first byte of an object. JGroups keeps these constants private.
    private static final byte STREAMABLE = 50;
    private static final byte SERIALIZABLE = 51;

    private static final short NAMED = -1;
    private static final short METHOD_CALL = ClassConfigurator.getMagicNumber(MethodCall.class);
    private static final short WRAPPER = ClassConfigurator.getMagicNumber(ObjectWrapperSerializable.class);

    private final ClassLoader loader;
    private final ObjectFilter filter;

    ObjectReader(ClassLoader loader) {
        this.loader = loader;
        filter = ObjectFilter.forMessages(loader);
    }

    /** Whether bytes from {@link Util#objectToBuffer} may hold Java serialization that a filter could refuse. */
    static boolean mayBeRefused(ByteArray bytes) {
        byte[] array = bytes.getArray();
        int at = bytes.getOffset();
        return bytes.getLength() > 3
                && (array[at] == SERIALIZABLE
                        || (array[at] == STREAMABLE && (array[at + 2] << 8 | array[at + 3]) == METHOD_CALL));
    }

    /** The counterpart of {@link Util#objectToBuffer}. */
    @Nullable
    Object read(ByteArray bytes) throws IOException, ClassNotFoundException {
        byte type = bytes.getArray()[bytes.getOffset()];
        return type == STREAMABLE || type == SERIALIZABLE
                ? read(new ByteArrayDataInputStream(bytes))
                : Util.objectFromBuffer(bytes, loader);
    }

    /** The counterpart of {@link Util#objectToStream}. */
    private @Nullable Object read(DataInput in) throws IOException, ClassNotFoundException {
        byte type = in.readByte();
        return switch (type) {
            case STREAMABLE -> readStreamable(in);
            case SERIALIZABLE -> new FilteredStream((InputStream) in, filter).readFiltered();
            default -> Util.primitiveFromStream(in, type);
        };
    }

    /** The counterpart of {@link Util#writeGenericStreamable}. */
    public @Nullable Streamable readStreamable(DataInput in) throws IOException, ClassNotFoundException {
        if (in.readByte() == 0) {
            return null;
        }
        short magic = in.readShort();
        if (magic == WRAPPER) {
            return readWrapper(in);
        }
        Streamable object = magic == METHOD_CALL
                ? new FilteredCall()
                : magic == NAMED ? instantiate(in.readUTF()) : ClassConfigurator.create(magic);
        object.readFrom(in);
        return object instanceof FilteredCall call ? call.plain() : object;
    }

    private Streamable instantiate(String name) throws ClassNotFoundException, InvalidClassException {
        Class<?> type = Class.forName(name, false, loader);
        if (!Streamable.class.isAssignableFrom(type)) {
            throw new InvalidClassException(name, "it is not Streamable");
        }
        // These two read objects without the filter. A sender gives their numbers, which are handled apart.
        if (ObjectWrapperSerializable.class.isAssignableFrom(type) || MethodCall.class.isAssignableFrom(type)) {
            throw new InvalidClassException(
                    name, "it would read objects past the filter; send JGroups' own class, not a subclass");
        }
        try {
            return (Streamable) type.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new InvalidClassException(name, "a Streamable needs a public constructor without parameters: " + e);
        }
    }

    private Streamable readWrapper(DataInput data) throws IOException, ClassNotFoundException {
        var in = (ByteArrayDataInputStream) data;
        int length = in.readInt();
        if (length < 0) {
            return new ObjectWrapperSerializable();
        }
        var bytes = new ByteArray(in.buffer(), in.position(), length);
        in.skipBytes(length);
        return new ObjectWrapperSerializable(read(bytes));
    }

    /** Reads a state that was written with a plain ObjectOutputStream. */
    public Object readState(InputStream in) throws IOException, ClassNotFoundException {
        return new FilteredStream(in, ObjectFilter.forState(loader)).readFiltered();
    }

    private final class FilteredCall extends MethodCall {
        @Override
        protected @Nullable Object readArg(DataInput in) throws IOException, ClassNotFoundException {
            return read(in);
        }

        @Override
        protected void readTypes(DataInput in) throws IOException, ClassNotFoundException {
            int count = in.readUnsignedByte();
            types = count == 0 ? null : new Class<?>[count];
            for (int i = 0; i < count; i++) {
                types[i] = (Class<?>) read(in);
            }
        }

        /** An application may pass the call on, and no other member could make this class. */
        MethodCall plain() {
            return new MethodCall(method_name, args, types).setMethodId(method_id);
        }
    }

    private final class FilteredStream extends ObjectInputStream {
        private String lastClass = "";
        private @Nullable InvalidClassException refusal;

        FilteredStream(InputStream in, ObjectFilter rules) throws IOException {
            super(in);
            setObjectInputFilter(info -> {
                Class<?> type = info.serialClass();
                String objection = rules.objection(info);
                if (objection == null) {
                    return ObjectInputFilter.Status.ALLOWED;
                }
                refusal = new InvalidClassException((type == null ? lastClass : type.getTypeName()) + " " + objection);
                return ObjectInputFilter.Status.REJECTED;
            });
        }

        /** The JDK's own exception does not say what was refused. */
        Object readFiltered() throws IOException, ClassNotFoundException {
            try {
                return readObject();
            } catch (IOException e) {
                throw refusal == null ? e : refusal;
            }
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
            lastClass = description.getName();
            try {
                return Class.forName(lastClass, false, loader);
            } catch (ClassNotFoundException e) {
                // The primitive types, and exceptions of the multiplexer and JGroups that the application cannot see.
                return super.resolveClass(description);
            }
        }

        @Override
        protected Class<?> resolveProxyClass(String[] interfaces) throws InvalidClassException {
            throw new InvalidClassException("a proxy of " + Arrays.toString(interfaces) + " is never read");
        }
    }
}
