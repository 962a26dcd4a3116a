package io.trunkline.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.trunkline.base.spi.secret.SecretProof;
import io.trunkline.transport.internal.TransportHandshake.Reply;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one incoming connection: the handshake, then frames. Frames are decoded where they were read, and only one
 * that straddles two reads is copied; Netty's decoders would copy the whole of the second read.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty returns a future from every call.
final class IncomingConnection extends ChannelInboundHandlerAdapter {
    private static final int RESERVE_BYTES = 64 << 10;

    private final TransportHandshake handshake;
    private final TransportLimits limits;
    private final MessageUpcall delivery;
    private final Consumer<String> reject;
    private @Nullable Future<?> handshakeDeadline;
    private @Nullable ByteBuf partial;
    private @Nullable SecretProof proof;
    private boolean welcomed;

    IncomingConnection(
            TransportHandshake handshake, TransportLimits limits, MessageUpcall delivery, Consumer<String> reject) {
        this.handshake = handshake;
        this.limits = limits;
        this.delivery = delivery;
        this.reject = reject;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        handshakeDeadline = context.executor()
                .schedule(
                        () -> reject.accept("it sent no handshake within stall_timeout"),
                        limits.stallTimeoutMillis(),
                        TimeUnit.MILLISECONDS);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        cancelDeadline();
        dropPartial();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object received) throws ProtocolException {
        ByteBuf in = (ByteBuf) received;
        try {
            while (in.isReadable() && context.channel().isOpen()) {
                if (!welcomed) {
                    readHandshake(context, in);
                } else if (partial == null && missingBytes(in) <= 0) {
                    delivery.deliver(TransportFrames.decode(in.readSlice(in.readInt())));
                } else {
                    readPiece(in);
                }
            }
        } finally {
            in.release();
        }
    }

    /** The dialler would take a farewell for a part of the proof. */
    boolean isProving() {
        return proof != null && !proof.isComplete();
    }

    private void readHandshake(ChannelHandlerContext context, ByteBuf in) throws ProtocolException {
        if (proof != null) {
            proof.read(in.readByte());
        } else if (readGreeting(context, in)) {
            proof = handshake.proveAsAcceptor(context.channel());
        } else {
            return;
        }
        if (!isProving()) {
            cancelDeadline();
            welcomed = true;
        }
    }

    /** Returns whether the greeting is whole. */
    private boolean readGreeting(ChannelHandlerContext context, ByteBuf in) throws ProtocolException {
        Reply verdict = handshake.judge(partial().writeByte(in.readByte()));
        if (verdict == null) {
            return false;
        }
        dropPartial();
        context.writeAndFlush(verdict.encode());
        if (verdict != Reply.WELCOME) {
            throw new ProtocolException(verdict.meaning);
        }
        return true;
    }

    private void readPiece(ByteBuf in) throws ProtocolException {
        ByteBuf frame = partial();
        int missing = missingBytes(frame);
        // A claimed length reserves little: the buffer grows as the bytes really come.
        frame.ensureWritable(Math.min(missing, RESERVE_BYTES));
        frame.writeBytes(in, Math.min(missing, in.readableBytes()));
        if (missingBytes(frame) == 0) {
            delivery.deliver(TransportFrames.decode(frame.skipBytes(TransportFrames.LENGTH_BYTES)));
            dropPartial();
        }
    }

    /** What is lacking of the length or, once that is known, of the frame. */
    private int missingBytes(ByteBuf start) throws ProtocolException {
        int bodyBytes = start.readableBytes() - TransportFrames.LENGTH_BYTES;
        if (bodyBytes < 0) {
            return -bodyBytes;
        }
        long length = start.getUnsignedInt(start.readerIndex());
        if (length > limits.maxFrameBytes()) {
            throw new ProtocolException("it announced a frame of %d bytes, and max_frame_size is %d"
                    .formatted(length, limits.maxFrameBytes()));
        }
        return (int) length - bodyBytes;
    }

    private ByteBuf partial() {
        if (partial == null) {
            partial = TransportFrames.ALLOCATOR.directBuffer(TransportFrames.LENGTH_BYTES);
        }
        return partial;
    }

    private void dropPartial() {
        if (partial != null) {
            partial.release();
            partial = null;
        }
    }

    private void cancelDeadline() {
        if (handshakeDeadline != null) {
            handshakeDeadline.cancel(false);
            handshakeDeadline = null;
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (failure instanceof ProtocolException) {
            reject.accept(String.valueOf(failure.getMessage()));
        } else if (failure instanceof IOException) {
            // If the peer has died, our own connection to it says so.
            context.close();
        } else {
            reject.accept("reading it failed: " + failure);
        }
    }
}
