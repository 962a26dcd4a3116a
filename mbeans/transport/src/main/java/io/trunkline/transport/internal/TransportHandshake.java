package io.trunkline.transport.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.base.spi.secret.SecretProof;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a connection opens. The dialler sends {@code TRNK}, a version byte and the group's name after its 16-bit length.
 * The acceptor answers with its verdict in one byte. Without TLS, a {@link SecretProof} follows. After that the acceptor
 * sends nothing but a farewell, when it stops on purpose.
 */
public final class TransportHandshake {
    static final int MAGIC = 0x54524E4B;
    static final int VERSION = 2;
    private static final int FIXED_BYTES = 7;

    enum Reply {
        WELCOME('W', "it repeated its handshake"),
        OTHER_VERSION('V', "the two ends speak different versions of the transport; run the same release on both"),
        OTHER_GROUP('G', "the two ends belong to different groups; check their cluster names and seeds"),
        TLS_ON_ONE_END('S', "it uses TLS, and this node has no certificate; give it one from that cluster's authority"),
        FAREWELL('F', "it is stopping");

        private final byte code;
        final String meaning;

        Reply(char code, String meaning) {
            this.code = (byte) code;
            this.meaning = meaning;
        }

        static Reply of(byte code) throws ProtocolException {
            for (Reply reply : values()) {
                if (reply.code == code) {
                    return reply;
                }
            }
            throw new ProtocolException("what listens there is not a VirtualMulticast transport");
        }

        ByteBuf encode() {
            return Unpooled.wrappedBuffer(new byte[] {code});
        }
    }

    private final byte[] group;
    private final Optional<ClusterSecret> secret;
    private final InetSocketAddress advertised;
    private final String purpose;

    /** @param secret none under TLS, where the certificate shows who is a member */
    public TransportHandshake(String group, Optional<ClusterSecret> secret, InetSocketAddress advertised) {
        this.group = group.getBytes(UTF_8);
        this.secret = secret;
        this.advertised = advertised;
        purpose = "stack " + group;
    }

    /** Comes right after the greeting, without waiting for the verdict. */
    @Nullable
    SecretProof proveAsDialler(Channel connection) {
        return secret.map(it -> SecretProof.dial(
                        it, purpose, (InetSocketAddress) connection.remoteAddress(), sender(connection)))
                .orElse(null);
    }

    @Nullable
    SecretProof proveAsAcceptor(Channel connection) {
        return secret.map(it -> SecretProof.accept(
                        it,
                        purpose,
                        List.of((InetSocketAddress) connection.localAddress(), advertised),
                        sender(connection)))
                .orElse(null);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and its handler hears of that.
    private static Consumer<byte[]> sender(Channel connection) {
        return bytes -> connection.writeAndFlush(Unpooled.wrappedBuffer(bytes));
    }

    ByteBuf greeting() {
        return Unpooled.buffer()
                .writeInt(MAGIC)
                .writeByte(VERSION)
                .writeShort(group.length)
                .writeBytes(group);
    }

    /** Consumes and judges a greeting, or returns null and consumes nothing while more of it is to come. */
    @Nullable
    Reply judge(ByteBuf in) throws ProtocolException {
        int start = in.readerIndex();
        if (TransportTls.beginsRecord(in.getByte(start))) {
            return Reply.TLS_ON_ONE_END;
        }
        if (in.readableBytes() >= Integer.BYTES && in.getInt(start) != MAGIC) {
            throw new ProtocolException(
                    "it did not open with the handshake of VirtualMulticast; every member of a stack needs the same transport");
        }
        if (in.readableBytes() > Integer.BYTES && in.getByte(start + Integer.BYTES) != VERSION) {
            return Reply.OTHER_VERSION;
        }
        if (in.readableBytes() < FIXED_BYTES) {
            return null;
        }
        if (in.getUnsignedShort(start + FIXED_BYTES - Short.BYTES) != group.length) {
            return Reply.OTHER_GROUP;
        }
        if (in.readableBytes() < FIXED_BYTES + group.length) {
            return null;
        }
        return in.skipBytes(FIXED_BYTES).readSlice(group.length).equals(Unpooled.wrappedBuffer(group))
                ? Reply.WELCOME
                : Reply.OTHER_GROUP;
    }
}
