package io.trunkline.cluster.internal.wire;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnsafeByteOperations;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.raft.spi.Rpc;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Frames as bytes: the version, then one protobuf message. Each direction copies an AMQP message once. */
public final class GatewayFrameCodec {
    /** Frames share the version that nodes check when they connect. */
    public static final int VERSION = Rpc.VERSION;

    private GatewayFrameCodec() {}

    public static byte[] encode(GatewayFrame frame) {
        FrameProto.Frame proto = FrameMapping.toProto(frame);
        byte[] bytes = new byte[1 + proto.getSerializedSize()];
        bytes[0] = VERSION;
        try {
            proto.writeTo(CodedOutputStream.newInstance(bytes, 1, bytes.length - 1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes;
    }

    /** Throws {@link IllegalArgumentException} for what is no frame. The frame keeps no reference to the array. */
    public static GatewayFrame decode(byte[] bytes) {
        int version = bytes.length == 0 ? 0 : bytes[0];
        if (version != VERSION) {
            throw new IllegalArgumentException(
                    "a frame has version " + version + ", and this release speaks " + VERSION);
        }
        // Protobuf lets fields share the input only if that is a ByteString.
        CodedInputStream in =
                UnsafeByteOperations.unsafeWrap(bytes, 1, bytes.length - 1).newCodedInput();
        in.enableAliasing(true);
        try {
            return FrameMapping.fromProto(FrameProto.Frame.parseFrom(in));
        } catch (IOException e) {
            throw new IllegalArgumentException("a frame is malformed: " + e.getMessage(), e);
        }
    }
}
