package io.trunkline.replication.internal;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.trunkline.broker.internal.cluster.Frame;
import io.trunkline.broker.internal.cluster.wire.Frames;
import io.trunkline.replication.internal.wire.ReplicationProto;
import io.trunkline.replication.internal.wire.ReplicationProto.Chunk;
import io.trunkline.replication.internal.wire.ReplicationProto.ChunkRequest;
import io.trunkline.replication.internal.wire.ReplicationProto.Empty;
import io.trunkline.replication.internal.wire.ReplicationProto.HandOver;
import io.trunkline.replication.internal.wire.ReplicationProto.SnapshotOffer;
import io.trunkline.replication.internal.wire.ReplicationProto.VoterChange;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Function;
import org.apache.ratis.thirdparty.io.grpc.KnownLength;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor.Marshaller;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor.MethodType;

/**
 * One of the calls that share Ratis's port. Its full name has the version and the group's id, so that a node of another group
 * has no such call.
 */
record Rpc<Q, A>(String name, MethodType type, Marshaller<Q> request, Marshaller<A> answer) {
    static final Empty EMPTY = Empty.getDefaultInstance();

    private static final Marshaller<Frame> FRAMES = marshaller(Frames::encode, Frames::decode);
    private static final Marshaller<Empty> NOTHING = of(Empty.parser());

    static final Rpc<Frame, Frame> LINE = new Rpc<>("Line", MethodType.BIDI_STREAMING, FRAMES, FRAMES);
    static final Rpc<Empty, Standing> STANDING = unary(
            "Standing",
            NOTHING,
            marshaller(
                    it -> ReplicationMapping.toProto(it).toByteArray(),
                    bytes -> ReplicationMapping.fromProto(ReplicationProto.Standing.parseFrom(bytes))));
    static final Rpc<Empty, VoterReport> REPORT = unary(
            "Report",
            NOTHING,
            marshaller(
                    it -> ReplicationMapping.toProto(it).toByteArray(),
                    bytes -> ReplicationMapping.fromProto(ReplicationProto.VoterReport.parseFrom(bytes))));
    static final Rpc<Empty, SnapshotOffer> COPY = unary("Copy", NOTHING, of(SnapshotOffer.parser()));
    static final Rpc<ChunkRequest, Chunk> CHUNK = unary("Chunk", of(ChunkRequest.parser()), of(Chunk.parser()));
    static final Rpc<VoterChange, Empty> CHANGE = unary("Change", of(VoterChange.parser()), NOTHING);
    static final Rpc<HandOver, Empty> HAND_OVER = unary("HandOver", of(HandOver.parser()), NOTHING);

    private interface Decoder<T> {
        T decode(byte[] bytes) throws InvalidProtocolBufferException;
    }

    private static final class Bytes extends ByteArrayInputStream implements KnownLength {
        Bytes(byte[] bytes) {
            super(bytes);
        }
    }

    private static <Q, A> Rpc<Q, A> unary(String name, Marshaller<Q> request, Marshaller<A> answer) {
        return new Rpc<>(name, MethodType.UNARY, request, answer);
    }

    private static <T extends MessageLite> Marshaller<T> of(Parser<T> parser) {
        return marshaller(MessageLite::toByteArray, parser::parseFrom);
    }

    private static <T> Marshaller<T> marshaller(Function<T, byte[]> encoder, Decoder<T> decoder) {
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

    static String service(String group) {
        return "trunkline.v" + Frames.VERSION + "." + group;
    }

    MethodDescriptor<Q, A> in(String group) {
        return MethodDescriptor.newBuilder(request, answer)
                .setType(type)
                .setFullMethodName(MethodDescriptor.generateFullMethodName(service(group), name))
                .build();
    }
}
