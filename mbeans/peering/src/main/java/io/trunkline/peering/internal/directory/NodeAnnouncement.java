package io.trunkline.peering.internal.directory;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * All that a node says of itself to its cluster.
 *
 * @param sequence higher in a later one, which an earlier one may overtake
 * @param replication empty while replication does not run
 */
record NodeAnnouncement(long sequence, Optional<RouterAnnouncement> router, ByteString replication) {
    /** Above the version of any router's or voter's own announcement, so that none of those is read as this. */
    private static final byte VERSION = 4;

    /** The version, then a protobuf message. */
    byte[] encode() {
        var out = DirectoryProto.Announcement.newBuilder().setSequence(sequence).setReplication(replication);
        router.ifPresent(it -> out.setRouter(it.toProto()));
        byte[] message = out.build().toByteArray();
        return ByteBuffer.allocate(1 + message.length).put(VERSION).put(message).array();
    }

    /** The exception says what is wrong with the sender. */
    static NodeAnnouncement decode(byte[] bytes) throws ProtocolException {
        if (bytes.length > 0 && bytes[0] != VERSION) {
            throw new ProtocolException("its announcement has version " + Byte.toUnsignedInt(bytes[0])
                    + ", and this node's has version " + VERSION
                    + "; stop all nodes, and start them again with the same release");
        }
        try {
            var in =
                    DirectoryProto.Announcement.parseFrom(ByteBuffer.wrap(bytes).position(Math.min(1, bytes.length)));
            if (in.getSequence() <= 0) {
                throw new ProtocolException("its announcement is incomplete");
            }
            return new NodeAnnouncement(
                    in.getSequence(),
                    in.hasRouter() ? Optional.of(RouterAnnouncement.fromProto(in.getRouter())) : Optional.empty(),
                    in.getReplication());
        } catch (InvalidProtocolBufferException e) {
            throw new ProtocolException("its announcement is malformed: " + e.getMessage());
        }
    }
}
