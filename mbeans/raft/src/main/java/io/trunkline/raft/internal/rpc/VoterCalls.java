package io.trunkline.raft.internal.rpc;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.trunkline.raft.internal.fitness.VoterReport;
import io.trunkline.raft.internal.wire.ReplicationProto;
import io.trunkline.raft.internal.wire.ReplicationProto.Chunk;
import io.trunkline.raft.internal.wire.ReplicationProto.ChunkRequest;
import io.trunkline.raft.internal.wire.ReplicationProto.Empty;
import io.trunkline.raft.internal.wire.ReplicationProto.HandOver;
import io.trunkline.raft.internal.wire.ReplicationProto.SnapshotOffer;
import io.trunkline.raft.internal.wire.ReplicationProto.VoterChange;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.Rpc;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor.Marshaller;

/** The calls that every replica answers. */
public final class VoterCalls {
    public static final Empty EMPTY = Empty.getDefaultInstance();

    private static final Marshaller<Empty> NOTHING = of(Empty.parser());

    public static final Rpc<Empty, GroupStatus> STATUS = Rpc.unary(
            "Standing",
            NOTHING,
            Rpc.marshaller(
                    it -> ReplicationMapping.toProto(it).toByteArray(),
                    bytes -> ReplicationMapping.fromProto(ReplicationProto.Standing.parseFrom(bytes))));
    public static final Rpc<Empty, VoterReport> REPORT = Rpc.unary(
            "Report",
            NOTHING,
            Rpc.marshaller(
                    it -> ReplicationMapping.toProto(it).toByteArray(),
                    bytes -> ReplicationMapping.fromProto(ReplicationProto.VoterReport.parseFrom(bytes))));
    public static final Rpc<Empty, SnapshotOffer> COPY = Rpc.unary("Copy", NOTHING, of(SnapshotOffer.parser()));
    public static final Rpc<ChunkRequest, Chunk> CHUNK =
            Rpc.unary("Chunk", of(ChunkRequest.parser()), of(Chunk.parser()));
    public static final Rpc<VoterChange, Empty> CHANGE = Rpc.unary("Change", of(VoterChange.parser()), NOTHING);
    public static final Rpc<HandOver, Empty> HAND_OVER = Rpc.unary("HandOver", of(HandOver.parser()), NOTHING);

    private VoterCalls() {}

    private static <T extends MessageLite> Marshaller<T> of(Parser<T> parser) {
        return Rpc.marshaller(MessageLite::toByteArray, parser::parseFrom);
    }
}
