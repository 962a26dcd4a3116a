package io.trunkline.amqp.internal.outbound;

import static io.trunkline.amqp.internal.SocketFailures.reason;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.trunkline.amqp.internal.FrameBody;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/** One attempt's socket: its frames, its timers and its end. A broker's mistake is an IllegalArgumentException. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and this hears of that.
final class BrokerSocket extends ChannelInboundHandlerAdapter {
    /** Small, since a session's window counts frames and so must allow many. */
    static final int FRAME_BYTES = 16 << 10;

    private static final System.Logger LOG = System.getLogger(BrokerSocket.class.getName());

    /** Messages wait for the socket, so only a broker that sends without reading gets this far behind. */
    private static final int MOST_UNREAD_BYTES = 8 << 20;

    private static final int LEAST_HEARTBEAT_MILLIS = 10;

    private record Active(Channel socket, FrameWriter writer, Handshake handshake, BrokerConnection connection) {}

    private final Dialer dialer;
    private final List<Future<?>> timers = new ArrayList<>();
    private final ByteBuf unread = Unpooled.buffer();
    private @Nullable Active active;
    private long lastReadNanos;
    private boolean batchEndQueued;
    private boolean closed;

    BrokerSocket(Dialer dialer) {
        this.dialer = dialer;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        if (closed) {
            context.close();
            return;
        }
        var writer = new FrameWriter(context.channel());
        Open open = new Open()
                .setContainerId(dialer.containerId())
                .setHostname(dialer.settings.host())
                .setMaxFrameSize(FRAME_BYTES)
                .setIdleTimeout(dialer.patience.silenceMillis() / 2)
                .setDesiredCapabilities(Requests.SHARED_SUBSCRIPTIONS);
        var connection = new BrokerConnection(dialer, this, writer);
        active = new Active(context.channel(), writer, new Handshake(dialer.settings, writer, open), connection);
        int millis = dialer.patience.answerMillis();
        timers.add(after(millis, () -> {
            if (!connection.isOpen()) {
                close("the broker did not open the connection within " + millis + " ms", null);
            }
        }));
        writer.flush();
    }

    Future<?> after(long millis, Runnable work) {
        return dialer.lane.schedule(() -> run(work), millis, MILLISECONDS);
    }

    /** The broker's timeout is 0 if it has none. */
    void startTimers(long brokerTimeoutMillis) {
        if (brokerTimeoutMillis > 0) {
            every(
                    Math.max(brokerTimeoutMillis / 3, LEAST_HEARTBEAT_MILLIS),
                    requireNonNull(active).writer()::heartbeat);
        }
        int millis = dialer.patience.silenceMillis();
        every(millis / 4, () -> {
            if (System.nanoTime() - lastReadNanos > MILLISECONDS.toNanos(millis)) {
                close("the broker has sent nothing for " + millis + " ms", "amqp:resource-limit-exceeded");
            }
        });
    }

    private void every(long millis, Runnable work) {
        timers.add(dialer.lane.scheduleWithFixedDelay(() -> run(work), millis, millis, MILLISECONDS));
    }

    /** From any thread. */
    void execute(Runnable work) {
        dialer.execute(() -> run(work));
    }

    private void run(Runnable work) {
        attempt(work);
        queueBatchEnd();
    }

    void queueBatchEnd() {
        if (!batchEndQueued && !closed) {
            batchEndQueued = dialer.execute(() -> attempt(this::endBatch));
        }
    }

    private void endBatch() {
        batchEndQueued = false;
        Active now = requireNonNull(active);
        now.connection().endBatch();
        now.writer().flush();
        if (now.socket().isActive() && now.socket().bytesBeforeWritable() > MOST_UNREAD_BYTES) {
            close("the broker does not read what it is sent", null);
        }
    }

    private void attempt(Runnable work) {
        try {
            if (!closed) {
                work.run();
            }
        } catch (IllegalArgumentException e) {
            close(reason(e), "amqp:not-allowed");
        } catch (OutOfMemoryError e) {
            close("the node ran out of memory", null);
        } catch (RuntimeException e) {
            LOG.log(Level.ERROR, "Closing a connection to a broker after an internal error", e);
            close("an internal error, which is in the node's log", "amqp:internal-error");
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        var bytes = (ByteBuf) message;
        lastReadNanos = System.nanoTime();
        unread.writeBytes(bytes);
        bytes.release();
        run(() -> read(unread, requireNonNull(active)));
        unread.discardReadBytes();
    }

    private void read(ByteBuf in, Active now) {
        while (!closed && in.readableBytes() >= FrameWriter.HEADER_BYTES) {
            if (now.handshake().wantsHeader()) {
                now.handshake().header(in.readLong());
                continue;
            }
            long size = in.getUnsignedInt(in.readerIndex());
            int offset = in.getUnsignedByte(in.readerIndex() + Integer.BYTES) * Integer.BYTES;
            if (offset < FrameWriter.HEADER_BYTES || offset > size || size > FRAME_BYTES) {
                throw new IllegalArgumentException("the broker sent a frame of " + size + " bytes with its body at "
                        + offset + ", and frames may have " + FRAME_BYTES);
            }
            if (in.readableBytes() < size) {
                return;
            }
            ByteBuf frame = in.readSlice((int) size).skipBytes(offset);
            if (frame.isReadable() && now.handshake().isDone()) {
                int channel = frame.getUnsignedShort(FrameWriter.HEADER_BYTES - Short.BYTES);
                now.connection().receive(channel, performative(frame, CodecFactory.getDecoder()), frame);
            } else if (frame.isReadable()) {
                now.handshake().frame(performative(frame, CodecFactory.getSaslDecoder()));
            }
        }
    }

    /** Leaves the payload in the frame. */
    private static Object performative(ByteBuf frame, Decoder decoder) {
        byte[] bytes = new byte[FrameBody.performativeBytes(frame)];
        frame.readBytes(bytes);
        try {
            ProtonBuffer encoded = new ProtonByteArrayBuffer(bytes).setWriteOffset(bytes.length);
            return requireNonNull(decoder.readObject(encoded, decoder.getCachedDecoderState()));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("a frame cannot be decoded: " + reason(e), e);
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (context.channel().isWritable()) {
            queueBatchEnd();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        close(reason(cause), null);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close("the broker hung up", null);
    }

    /** With a condition, the broker is told of an error. */
    void close(String reason, @Nullable String condition) {
        Active now = active;
        boolean first = !closed;
        closed = true;
        if (first && now != null) {
            timers.forEach(timer -> timer.cancel(false));
            dialer.failed(reason);
            now.connection().end(dialer.loss(reason));
            if (now.handshake().isDone()) {
                ErrorCondition error =
                        condition == null ? null : BrokerOutcomes.error(new LinkError(condition, reason));
                now.writer().write(0, new Close().setError(error));
            }
            now.writer().flush();
            now.socket().close();
        }
    }
}
