package io.trunkline.replication.internal;

import com.google.protobuf.InvalidProtocolBufferException;
import io.trunkline.broker.internal.cluster.wire.Frames;
import io.trunkline.replication.internal.wire.ReplicationProto;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node tells the others on the multiplexer.
 *
 * @param firstVoters the names that it was started with, in order
 */
public record Announcement(
        Peer peer, List<String> firstVoters, @Nullable Group group) {
    boolean claimsToVote() {
        return group != null && group.hasVoter(peer.id());
    }

    /** The version, then a protobuf message. */
    public byte[] encode() {
        byte[] own = ReplicationMapping.toProto(this).toByteArray();
        return ByteBuffer.allocate(1 + own.length)
                .put((byte) Frames.VERSION)
                .put(own)
                .array();
    }

    /** The exception says what is wrong with the sender. */
    public static Announcement decode(byte[] bytes) throws ProtocolException {
        if (bytes.length > 0 && bytes[0] != Frames.VERSION) {
            throw new VersionMismatchException(Byte.toUnsignedInt(bytes[0]));
        }
        try {
            var proto = ReplicationProto.Announcement.parseFrom(
                    ByteBuffer.wrap(bytes).position(Math.min(1, bytes.length)));
            if (proto.hasPeer()) {
                return ReplicationMapping.fromProto(proto);
            }
            throw new ProtocolException("its announcement names no node");
        } catch (InvalidProtocolBufferException e) {
            throw new ProtocolException("its announcement is malformed: " + e.getMessage());
        }
    }
}
