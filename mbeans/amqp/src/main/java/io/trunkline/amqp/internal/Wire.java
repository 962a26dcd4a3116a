package io.trunkline.amqp.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.trunkline.messaging.internal.link.LinkError;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.jspecify.annotations.Nullable;

/** A connection's socket: when it is read, written, timed out and closed. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and Wire hears of that.
final class Wire extends ChannelInboundHandlerAdapter {
    private static final System.Logger LOG = System.getLogger(Wire.class.getName());
    private static final int MEMORY_POLL_MILLIS = 10;

    /** Closing a socket with unread bytes resets it, and the client may then never see our last frames. */
    private static final int LINGER_MILLIS = 1000;

    /** What the listener tells its sockets. */
    enum Event {
        STOP
    }

    private final Shared shared;
    private final SocketChannel socket;
    private final Output output;
    private final FrameReader reader;
    private final Connection connection;
    private final List<Future<?>> timers = new ArrayList<>();
    private final String peer;

    private @Nullable ByteBuf unread;
    private long lastReadNanos = System.nanoTime();
    private long flushesAtHeartbeat;
    private boolean batchEndQueued;
    private boolean pollQueued;
    private boolean paused;
    private boolean closed;

    Wire(Shared shared, SocketChannel socket) {
        this.shared = shared;
        this.socket = socket;
        InetSocketAddress address = socket.remoteAddress();
        peer = address == null ? "unknown" : address.getHostString() + ":" + address.getPort();
        output = new Output(socket, shared.memory());
        reader = new FrameReader(output, shared.limits().frameBytes());
        connection = new Connection(shared, this, output, reader::hasTimestamp);
    }

    String peer() {
        return peer;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        int millis = shared.limits().handshakeTimeoutMillis();
        timers.add(socket.eventLoop().schedule(() -> guard(() -> checkHandshake(millis)), millis, MILLISECONDS));
    }

    private void checkHandshake(int millis) {
        if (!connection.isOpen()) {
            throw new Violation(AmqpError.RESOURCE_LIMIT_EXCEEDED, "no open frame came within " + millis + " ms");
        }
    }

    /** The client's timeout is 0 if it has none. */
    void startTimers(long clientTimeoutMillis) {
        if (clientTimeoutMillis > 0) {
            every(clientTimeoutMillis / 4, this::heartbeat);
        }
        if (shared.limits().idleTimeoutMillis() > 0) {
            every(shared.limits().idleTimeoutMillis() / 4, this::checkSilence);
        }
        every(shared.limits().memoryWaitMillis() / 4, connection::reviewMemory);
    }

    private void every(long millis, Runnable check) {
        long period = Math.max(millis, 1);
        Runnable task = () -> guard(() -> {
            check.run();
            endBatch();
        });
        timers.add(socket.eventLoop().scheduleWithFixedDelay(task, period, period, MILLISECONDS));
    }

    private void heartbeat() {
        if (output.flushes() == flushesAtHeartbeat && output.hasRoom()) {
            output.heartbeat();
            output.flush();
        }
        flushesAtHeartbeat = output.flushes();
    }

    private void checkSilence() {
        int millis = shared.limits().idleTimeoutMillis();
        if (System.nanoTime() - lastReadNanos > MILLISECONDS.toNanos(millis)) {
            String fault = paused ? "read" : "sent";
            throw new Violation(
                    AmqpError.RESOURCE_LIMIT_EXCEEDED,
                    "the client has " + fault + " nothing for the idle timeout of " + millis + " ms");
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        var bytes = (ByteBuf) message;
        if (closed) {
            bytes.release();
            return;
        }
        if (unread == null) {
            unread = bytes;
        } else {
            try {
                unread.discardReadBytes().writeBytes(bytes);
            } finally {
                bytes.release();
            }
        }
        guard(this::readFrames);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        guard(this::endBatch);
    }

    private void readFrames() {
        lastReadNanos = System.nanoTime();
        ByteBuf in = unread;
        if (in != null) {
            unread = null;
            try {
                boolean more = true;
                while (more && !closed && !output.isCongested()) {
                    more = reader.read(in, connection);
                }
            } finally {
                if (in.isReadable() && !closed) {
                    unread = in;
                } else {
                    in.release();
                }
            }
        }
        if (!closed) {
            pause(connection.waitsForMemory() || output.isCongested());
        }
    }

    private void pause(boolean pause) {
        if (pause != paused) {
            paused = pause;
            socket.config().setAutoRead(!pause);
        }
        if (pause && connection.waitsForMemory() && !pollQueued) {
            pollQueued = true;
            socket.eventLoop().schedule(this::poll, MEMORY_POLL_MILLIS, MILLISECONDS);
        }
    }

    private void poll() {
        pollQueued = false;
        queueBatchEnd();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (socket.isWritable()) {
            queueBatchEnd();
        }
    }

    /** From any thread. The work is done on the lane even after the connection has closed. */
    void execute(Runnable work) {
        try {
            socket.eventLoop().execute(() -> {
                attempt(work);
                queueBatchEnd();
            });
        } catch (RejectedExecutionException e) {
            LOG.log(Level.DEBUG, "The lane of the connection from {0} has stopped", peer);
        }
    }

    /** Puts the end of the batch behind whatever else waits for the lane. */
    void queueBatchEnd() {
        if (!batchEndQueued && !closed) {
            batchEndQueued = true;
            socket.eventLoop().execute(() -> guard(this::resumeAndEndBatch));
        }
    }

    private void resumeAndEndBatch() {
        batchEndQueued = false;
        if (paused && !output.isCongested()) {
            readFrames();
        }
        endBatch();
    }

    private void endBatch() {
        if (!closed) {
            connection.endBatch();
            output.flush();
            output.chargeBacklog();
        }
    }

    private void guard(Runnable work) {
        if (!closed) {
            attempt(work);
        }
    }

    private void attempt(Runnable work) {
        try {
            work.run();
        } catch (Violation e) {
            fail(e.error());
        } catch (RuntimeException e) {
            exceptionCaught(e);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        exceptionCaught(cause);
    }

    private void exceptionCaught(Throwable cause) {
        if (cause instanceof IOException) {
            hangUp();
        } else {
            LOG.log(Level.ERROR, "Closing the AMQP connection from " + peer + " after an internal error", cause);
            fail(LinkError.internal("an internal error, which is in the node's log"));
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event == Event.STOP) {
            close(new LinkError(ConnectionError.CONNECTION_FORCED.toString(), "the listener is stopping"), true);
        }
    }

    private void fail(LinkError error) {
        if (!closed) {
            String failure =
                    peer + ": " + output.condition(error).getDescription().replaceAll("\\p{Cntrl}", "?");
            shared.figures().lastFailure = failure;
            shared.figures().failed.increment();
            LOG.log(Level.DEBUG, "Closing the AMQP connection from {0}", failure);
            close(error, true);
        }
    }

    /** Ends the links, says goodbye if the protocol has come far enough, and gives the client a moment to hang up. */
    void close(@Nullable LinkError error, boolean lost) {
        if (closed) {
            return;
        }
        closed = true;
        timers.forEach(timer -> timer.cancel(false));
        timers.add(socket.eventLoop().schedule(this::hangUp, LINGER_MILLIS, MILLISECONDS));
        connection.end(lost);
        if (reader.speaksAmqp()) {
            connection.writeClose(error);
        }
        output.flush();
        socket.config().setAutoRead(true);
        socket.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> socket.shutdownOutput());
    }

    private void hangUp() {
        socket.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        timers.forEach(timer -> timer.cancel(false));
        if (!closed) {
            closed = true;
            connection.end(true);
        }
        output.release();
        if (unread != null) {
            unread.release();
            unread = null;
        }
    }
}
