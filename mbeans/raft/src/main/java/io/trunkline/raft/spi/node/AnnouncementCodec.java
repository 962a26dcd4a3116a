package io.trunkline.raft.spi.node;

import com.google.protobuf.InvalidProtocolBufferException;
import io.trunkline.raft.internal.rpc.ReplicationMapping;
import io.trunkline.raft.internal.rpc.VersionMismatchException;
import io.trunkline.raft.internal.wire.ReplicationProto;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.Rpc;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** A {@link PeerAnnouncement} as bytes. */
public final class AnnouncementCodec {
    private AnnouncementCodec() {}

    /** The version, then a protobuf message. */
    public static byte[] encode(PeerAnnouncement announcement) {
        byte[] own = ReplicationMapping.toProto(announcement).toByteArray();
        return ByteBuffer.allocate(1 + own.length)
                .put((byte) Rpc.VERSION)
                .put(own)
                .array();
    }

    /** The exception says what is wrong with the sender. */
    public static PeerAnnouncement decode(byte[] bytes) throws ProtocolException {
        if (bytes.length > 0 && bytes[0] != Rpc.VERSION) {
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
