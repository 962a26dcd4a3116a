package io.trunkline.transport.internal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.ProtocolException;
import org.jgroups.Message;
import org.jgroups.Version;
import org.junit.jupiter.api.Test;

class TransportFramesTest {
    @Test
    void messagesNestedBeyondTheStackAreRefusedLikeAnyBadFrame() {
        ByteBuf body = Unpooled.buffer().writeShort(Version.version).writeByte(0);
        for (int i = 0; i < 200_000; i++) {
            // No addresses, flags or headers, and one part.
            body.writeShort(Message.COMPOSITE_MSG).writeZero(5).writeInt(1);
        }

        assertThatThrownBy(() -> TransportFrames.decode(body))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining("StackOverflowError");
    }
}
