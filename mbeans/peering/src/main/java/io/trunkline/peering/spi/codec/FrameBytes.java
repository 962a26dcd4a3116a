package io.trunkline.peering.spi.codec;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A frame as bytes: one byte that is its connection's own, then a protobuf message. Each direction copies an AMQP message once. */
public final class FrameBytes {
    private FrameBytes() {}

    public static byte[] encode(int firstByte, MessageLite frame) {
        byte[] bytes = new byte[1 + frame.getSerializedSize()];
        bytes[0] = (byte) firstByte;
        try {
            frame.writeTo(CodedOutputStream.newInstance(bytes, 1, bytes.length - 1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes;
    }

    /** Throws {@link IllegalArgumentException} for what is no such message. The result shares the array. */
    public static <T> T decode(byte[] bytes, Parser<T> parser) {
        // Protobuf lets fields share the input only if that is a ByteString.
        CodedInputStream in =
                UnsafeByteOperations.unsafeWrap(bytes, 1, bytes.length - 1).newCodedInput();
        in.enableAliasing(true);
        try {
            return parser.parseFrom(in);
        } catch (IOException e) {
            throw new IllegalArgumentException("a frame is malformed: " + e.getMessage(), e);
        }
    }
}
