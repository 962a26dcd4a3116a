package io.trunkline.amqp.internal.limits;

import io.netty.buffer.ByteBuf;
import io.trunkline.amqpengine.spi.frame.FrameFormat;
import io.trunkline.messaging.spi.message.MalformedMessageException;
import io.trunkline.messaging.spi.message.Message;
import java.util.Arrays;
import org.apache.qpid.protonj2.codec.EncodingCodes;

/** Holds a performative to the limit on nesting that applies to the values in a message. */
public final class PerformativeNesting {
    private static final byte[] VALUE_SECTION = {0, EncodingCodes.SMALLULONG, 0x77};

    private PerformativeNesting() {}

    /** ProtonJ2 limits the depth of values, but a descriptor that has a descriptor, and so on, overflows its stack. */
    public static void check(ByteBuf in, int start, int end) {
        byte[] message = Arrays.copyOf(VALUE_SECTION, VALUE_SECTION.length + end - start);
        in.getBytes(start, message, VALUE_SECTION.length, end - start);
        try {
            Message.parse(message);
        } catch (MalformedMessageException e) {
            throw FrameFormat.undecodable(String.valueOf(e.getMessage()).replaceFirst("^[^:]*: ", ""));
        }
    }
}
