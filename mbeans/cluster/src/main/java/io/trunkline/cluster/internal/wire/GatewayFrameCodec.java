package io.trunkline.cluster.internal.wire;

import io.trunkline.peering.spi.codec.FrameBytes;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.raft.spi.Rpc;

/** Frames as bytes: the version, then one protobuf message. */
public final class GatewayFrameCodec {
    /** Frames share the version that nodes check when they connect. */
    public static final int VERSION = Rpc.VERSION;

    private GatewayFrameCodec() {}

    public static byte[] encode(PeerFrame frame) {
        return FrameBytes.encode(VERSION, FrameMapping.toProto(frame));
    }

    /** Throws {@link IllegalArgumentException} for what is no frame. The frame keeps no reference to the array. */
    public static PeerFrame decode(byte[] bytes) {
        int version = bytes.length == 0 ? 0 : bytes[0];
        if (version != VERSION) {
            throw new IllegalArgumentException(
                    "a frame has version " + version + ", and this release speaks " + VERSION);
        }
        return FrameMapping.fromProto(FrameBytes.decode(bytes, FrameProto.Frame.parser()));
    }
}
