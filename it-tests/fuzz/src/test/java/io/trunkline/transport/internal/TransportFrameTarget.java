package io.trunkline.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.trunkline.fuzz.Target;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.EmptyMessage;
import org.jgroups.Message;
import org.jgroups.protocols.TCP;
import org.jgroups.protocols.pbcast.NakAckHeader2;
import org.jgroups.util.UUID;

/**
 * One incoming connection of the transport: the greeting and then frames. Where the socket splits the bytes must make
 * no difference. Allocation is not checked, because JGroups' headers allocate what they claim.
 */
public final class TransportFrameTarget implements Target {
    private static final TransportHandshake HANDSHAKE =
            new TransportHandshake("group", Optional.empty(), new InetSocketAddress(0));
    private static final TransportLimits LIMITS = new TransportLimits(1_000, 600_000, 1 << 20, 32_000_000, 1);
    private static final Address SENDER = new UUID(3, 5);

    private int frames;

    /** Counts the frames, and takes each for another member's so that none goes further. */
    private final MessageUpcall delivery = new MessageUpcall(
            new TCP() {
                @Override
                public boolean unicastDestMismatch(Address destination) {
                    frames++;
                    return true;
                }
            },
            false);

    @Override
    public List<byte[]> seeds() throws IOException {
        Message numbered =
                new BytesMessage(null, new byte[9]).putHeader((short) 9, NakAckHeader2.createMessageHeader(4));
        return List.of(
                bytes(HANDSHAKE.greeting(), frame(null, numbered)),
                bytes(HANDSHAKE.greeting(), frame(SENDER, new EmptyMessage(), numbered), frame(null, numbered)));
    }

    private static ByteBuf frame(Address destination, Message... messages) throws IOException {
        var bundle = new Bundle(destination, SENDER, 100);
        for (Message message : messages) {
            bundle.add(message);
        }
        return bundle.seal();
    }

    private static byte[] bytes(ByteBuf... parts) {
        ByteBuf whole = Unpooled.wrappedBuffer(parts);
        byte[] bytes = ByteBufUtil.getBytes(whole);
        whole.release();
        return bytes;
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) {
        int whole = read(input, Math.max(1, input.length));
        Target.check(whole == read(input, 7), "the same frames and verdict however the bytes are split");
        return whole > 0;
    }

    /** JGroups' headers allocate what they claim. The transport turns that failure into a refusal. */
    @Override
    public long allowedBytes(int inputBytes) {
        return Long.MAX_VALUE;
    }

    /** Returns the number of frames, or its complement if the connection was refused after them. */
    private int read(byte[] input, int step) {
        frames = 0;
        List<String> refusals = new ArrayList<>();
        var channel = new EmbeddedChannel();
        channel.pipeline().addLast(new IncomingConnection(HANDSHAKE, LIMITS, delivery, refusals::add));
        for (int at = 0; at < input.length && refusals.isEmpty(); at += step) {
            channel.writeInbound(Unpooled.wrappedBuffer(input, at, Math.min(step, input.length - at)));
        }
        channel.finishAndReleaseAll();
        refusals.forEach(reason -> Target.check(!reason.startsWith("reading it failed"), reason));
        return refusals.isEmpty() ? frames : ~frames;
    }
}
