package io.trunkline.amqp.internal.connector;

import static io.trunkline.amqp.internal.socket.Sockets.reason;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.trunkline.amqp.internal.limits.PerformativeNesting;
import io.trunkline.amqpengine.spi.frame.AmqpFrameWriter;
import io.trunkline.amqpengine.spi.frame.FrameFormat;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/** One attempt's socket: its frames, its timers and its end. A broker's mistake is an IllegalArgumentException, or a {@link ProtocolViolation}. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and this hears of that.
final class BrokerSocket extends ChannelInboundHandlerAdapter implements BrokerConnection.Socket {
    /** Small, since a session's window counts frames and so must allow many. */
    static final int FRAME_BYTES = 16 << 10;

    private static final System.Logger LOG = System.getLogger(BrokerSocket.class.getName());

    /** Messages wait for the socket, so only a broker that sends without reading gets this far behind. */
    private static final int MOST_UNREAD_BYTES = 8 << 20;

    private static final int LEAST_HEARTBEAT_MILLIS = 10;

    private record Active(
            Channel socket, AmqpFrameWriter writer, BrokerHandshake handshake, BrokerConnection connection) {}

    /** Hears how the attempt goes. */
    interface Listener {
        void opened(BrokerConnection connection, String brokerContainer);

        /** Called once for each attempt, however far it came. */
        void failed(String reason);
    }

    private final ConnectorContext connector;
    private final String containerId;
    private final Listener listener;
    private final List<Future<?>> timers = new ArrayList<>();
    private final ByteBuf unread = Unpooled.buffer();
    private @Nullable Active active;
    private long lastReadNanos;
    private boolean batchEndQueued;
    private boolean closed;

    BrokerSocket(ConnectorContext connector, String containerId, Listener listener) {
        this.connector = connector;
        this.containerId = containerId;
        this.listener = listener;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        if (closed) {
            context.close();
            return;
        }
        Channel socket = context.channel();
        var writer = new AmqpFrameWriter(socket.alloc(), socket::writeAndFlush, socket::isWritable);
        // Until the broker states its own limit, so that no long name keeps the open frame from being sent.
        writer.limitFrames(FRAME_BYTES);
        Open open = new Open()
                .setContainerId(containerId)
                .setHostname(connector.settings.host())
                .setMaxFrameSize(FRAME_BYTES)
                .setIdleTimeout(connector.timeouts.silenceMillis() / 2)
                .setDesiredCapabilities(BrokerRequests.SHARED_SUBSCRIPTIONS);
        var connection = new BrokerConnection(connector, this, writer);
        active = new Active(socket, writer, new BrokerHandshake(connector.settings, writer, open), connection);
        int millis = connector.timeouts.answerMillis();
        timers.add(after(millis, () -> {
            if (!connection.isOpen()) {
                close("the broker did not open the connection within " + millis + " ms", null);
            }
        }));
        writer.flush();
    }

    @Override
    public Future<?> after(long millis, Runnable work) {
        return connector.lane.schedule(() -> run(work), millis, MILLISECONDS);
    }

    @Override
    public void opened(Open broker) {
        Active now = requireNonNull(active);
        if (broker.getIdleTimeout() > 0) {
            every(Math.max(broker.getIdleTimeout() / 3, LEAST_HEARTBEAT_MILLIS), now.writer()::heartbeat);
        }
        int millis = connector.timeouts.silenceMillis();
        every(millis / 4, () -> {
            if (System.nanoTime() - lastReadNanos > MILLISECONDS.toNanos(millis)) {
                close("the broker has sent nothing for " + millis + " ms", "amqp:resource-limit-exceeded");
            }
        });
        listener.opened(now.connection(), String.valueOf(broker.getContainerId()));
    }

    @Override
    public void whenWritten(Consumer<Boolean> next) {
        Active now = requireNonNull(active);
        now.writer().flush();
        now.socket().writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(write -> next.accept(write.isSuccess()));
    }

    private void every(long millis, Runnable work) {
        timers.add(connector.lane.scheduleWithFixedDelay(() -> run(work), millis, millis, MILLISECONDS));
    }

    @Override
    public void execute(Runnable work) {
        connector.execute(() -> run(work));
    }

    private void run(Runnable work) {
        attempt(work);
        queueBatchEnd();
    }

    @Override
    public void queueBatchEnd() {
        if (!batchEndQueued && !closed) {
            batchEndQueued = connector.execute(() -> attempt(this::endBatch));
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
        } catch (IllegalArgumentException | ProtocolViolation e) {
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
        while (!closed && in.readableBytes() >= FrameFormat.HEADER_BYTES) {
            if (now.handshake().wantsHeader()) {
                now.handshake().header(in.readLong());
                continue;
            }
            int size = FrameFormat.checkedSize(in, FRAME_BYTES);
            if (in.readableBytes() < size) {
                return;
            }
            int offset = FrameFormat.bodyOffset(in);
            int channel = FrameFormat.channel(in);
            ByteBuf frame = in.readSlice(size).skipBytes(offset);
            if (frame.isReadable() && now.handshake().isDone()) {
                now.connection().receive(channel, performative(frame, CodecFactory.getDecoder()), frame);
            } else if (frame.isReadable()) {
                now.handshake().frame(performative(frame, CodecFactory.getSaslDecoder()));
            }
        }
    }

    /** Leaves the payload in the frame. */
    private static Object performative(ByteBuf frame, Decoder decoder) {
        int end = FrameFormat.performativeEnd(
                frame, frame.readerIndex(), frame.writerIndex(), PerformativeNesting::check);
        byte[] bytes = new byte[end - frame.readerIndex()];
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

    @Override
    public void close(String reason, @Nullable String condition) {
        Active now = active;
        boolean first = !closed;
        closed = true;
        if (first && now != null) {
            timers.forEach(timer -> timer.cancel(false));
            listener.failed(reason);
            now.connection().end(connector.loss(reason));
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
