package io.trunkline.raft.spi;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Function;
import org.apache.ratis.thirdparty.io.grpc.Drainable;
import org.apache.ratis.thirdparty.io.grpc.KnownLength;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor.Marshaller;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor.MethodType;

/**
 * One of the calls that share Ratis's port. Its full name has the version and the group's id, so that a node of another group
 * has no such call.
 */
public record Rpc<Q, A>(String name, MethodType type, Marshaller<Q> request, Marshaller<A> answer) {
    /** Of all that nodes say to each other on the replication port, and of their announcements. */
    public static final int VERSION = 4;

    /** Reads one message. */
    public interface Decoder<T> {
        T decode(byte[] bytes) throws IOException;
    }

    private static final class Bytes extends ByteArrayInputStream implements KnownLength, Drainable {
        Bytes(byte[] bytes) {
            super(bytes);
        }

        /** Otherwise gRPC would copy each message through a new buffer of 8 KB. */
        @Override
        public int drainTo(OutputStream target) throws IOException {
            return (int) transferTo(target);
        }
    }

    public static <Q, A> Rpc<Q, A> unary(String name, Marshaller<Q> request, Marshaller<A> answer) {
        return new Rpc<>(name, MethodType.UNARY, request, answer);
    }

    /** A stream of messages in each direction. */
    public static <T> Rpc<T, T> stream(String name, Marshaller<T> messages) {
        return new Rpc<>(name, MethodType.BIDI_STREAMING, messages, messages);
    }

    public static <T> Marshaller<T> marshaller(Function<T, byte[]> encoder, Decoder<T> decoder) {
        return new Marshaller<>() {
            @Override
            public InputStream stream(T value) {
                return new Bytes(encoder.apply(value));
            }

            @Override
            public T parse(InputStream in) {
                try {
                    // Without compression, gRPC's streams know their length.
                    byte[] bytes = new byte[in.available()];
                    in.readNBytes(bytes, 0, bytes.length);
                    return decoder.decode(bytes);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
    }

    public static String service(String group) {
        return "trunkline.v" + VERSION + "." + group;
    }

    public MethodDescriptor<Q, A> in(String group) {
        return MethodDescriptor.newBuilder(request, answer)
                .setType(type)
                .setFullMethodName(MethodDescriptor.generateFullMethodName(service(group), name))
                .build();
    }
}
