package io.trunkline.amqp.internal.accepting;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.trunkline.amqp.internal.connection.AmqpConnection;
import io.trunkline.amqp.internal.connection.ListenerContext;
import io.trunkline.amqp.internal.limits.OutputBacklog;
import io.trunkline.amqp.internal.limits.PerformativeNesting;
import io.trunkline.amqp.internal.login.AdmissionPolicy;
import io.trunkline.amqp.internal.login.ClientIdentity;
import io.trunkline.amqp.internal.login.PasswordLogin;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.amqp.internal.tls.RefusalLog;
import io.trunkline.amqp.internal.tls.TlsFailure;
import io.trunkline.amqp.internal.tls.TlsLayer;
import io.trunkline.amqpengine.spi.frame.AmqpFrameWriter;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.amqpengine.spi.frame.ServerFrameReader;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import org.apache.qpid.protonj2.types.Symbol;
import org.jspecify.annotations.Nullable;

/** A connection's socket: when it is read, written, timed out and closed. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and this hears of that.
final class ClientSocket extends ChannelInboundHandlerAdapter
        implements ConnectionExecutor, AmqpConnection.Socket, ConnectionTimers.Socket {
    private static final System.Logger LOG = System.getLogger(ClientSocket.class.getName());
    private static final int MEMORY_POLL_MILLIS = 10;

    /** Closing a socket with unread bytes resets it, and the client may then never see our last frames. */
    private static final int LINGER_MILLIS = 1000;

    /** How long a listener that stops waits for the outcomes of commits. */
    private static final int COMMIT_WAIT_MILLIS = 2000;

    /** What the listener tells its sockets. */
    enum Event {
        STOP,
        RULES_CHANGED
    }

    private final SocketChannel socket;
    private final AmqpFrameWriter output;
    private final OutputBacklog backlog;
    private final ServerFrameReader reader;
    private final AmqpConnection connection;
    private final ConnectionTimers timers;
    private final ConnectionFailures failures;
    private final CleanupQueue.Cleanup cleanup;
    private final Runnable postBatchEnd;

    private @Nullable ByteBuf unread;
    private boolean batchEndQueued;
    private boolean pollQueued;
    private boolean paused;
    private int suspensions;
    private boolean stopping;
    private boolean closed;
    private EndCause cause = EndCause.NODE;

    /** An error has cut some work short, so nothing more is read or written. */
    private volatile boolean broken;

    ClientSocket(
            SocketChannel socket,
            ListenerContext listener,
            AdmissionPolicy admission,
            RefusalLog refusals,
            CleanupQueue cleanups) {
        this.socket = socket;
        InetSocketAddress address = socket.remoteAddress();
        String peer = address == null ? "unknown" : address.getHostString() + ":" + address.getPort();
        String host = address == null ? "" : address.getAddress().getHostAddress();
        var client = new ClientIdentity(listener.guard(), host, peer);
        var login = new PasswordLogin(client, admission.needsLogin(), this, this::followSasl);
        output = new AmqpFrameWriter(
                socket.alloc(), full -> socket.writeAndFlush(full, socket.voidPromise()), socket::isWritable);
        backlog = new OutputBacklog(socket, listener.memory());
        reader = new ServerFrameReader(
                output, listener.limits().frameBytes(), admission.needsLogin(), login, PerformativeNesting::check);
        connection = new AmqpConnection(listener, client, this, this, output, reader::hasTimestamp);
        postBatchEnd = () -> socket.eventLoop().execute(() -> guard(this::resumeAndEndBatch));
        timers = new ConnectionTimers(this, output, backlog, listener.limits());
        failures = new ConnectionFailures(listener.counters(), refusals, peer, host);
        cleanup = cleanups.new Cleanup(() -> execute(this::cleanUp));
    }

    private void followSasl() {
        reader.followSasl();
    }

    @Override
    public <T> void suspendUntil(CompletableFuture<T> future, BiConsumer<@Nullable T, @Nullable Throwable> next) {
        suspensions++;
        when(
                future,
                (value, failure) -> guard(() -> {
                    suspensions--;
                    next.accept(value, failure);
                }));
    }

    @Override
    public boolean isSuspended() {
        return suspensions > 0;
    }

    @Override
    public Future<?> after(int millis, Runnable work) {
        return socket.eventLoop().schedule(() -> perform(work), millis, MILLISECONDS);
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        timers.awaitOpen(connection::isOpen);
    }

    @Override
    public void startTimers(long clientTimeoutMillis) {
        timers.opened(clientTimeoutMillis, connection::reviewMemory);
    }

    @Override
    public Future<?> every(long millis, Runnable check) {
        Runnable batch = () -> {
            check.run();
            endBatch();
        };
        return socket.eventLoop().scheduleWithFixedDelay(() -> guard(batch), millis, millis, MILLISECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        var bytes = (ByteBuf) message;
        if (closed || broken) {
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
        timers.heardClient();
        ByteBuf in = unread;
        if (in != null) {
            unread = null;
            try {
                connection.followRules();
                boolean more = true;
                while (more && !closed && !isSuspended() && !backlog.isCongested()) {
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
            pause(isSuspended() || connection.waitsForMemory() || backlog.isCongested());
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

    @Override
    public void execute(Runnable work) {
        try {
            socket.eventLoop().execute(() -> perform(work));
        } catch (RejectedExecutionException e) {
            LOG.log(Level.DEBUG, "The lane of the connection from {0} has stopped", failures.peer());
        } catch (OutOfMemoryError e) {
            breakOff();
            throw e;
        }
    }

    private void perform(Runnable work) {
        attempt(work);
        if (closed) {
            // No batch will end any more, and messages that were still on their way may have freed memory.
            connection.returnFreedMemory();
        }
        queueBatchEnd();
    }

    @Override
    public void queueBatchEnd() {
        if (!batchEndQueued && !closed) {
            batchEndQueued = true;
            attempt(postBatchEnd);
        }
    }

    private void resumeAndEndBatch() {
        batchEndQueued = false;
        if (paused && !backlog.isCongested()) {
            readFrames();
        }
        endBatch();
    }

    private void endBatch() {
        if (!closed) {
            connection.endBatch();
            output.flush();
            backlog.charge();
            if (stopping && !connection.awaitsCommits()) {
                stop();
            }
        }
    }

    private void guard(Runnable work) {
        if (!closed && !broken) {
            attempt(work);
        }
    }

    private void attempt(Runnable work) {
        try {
            try {
                work.run();
            } catch (ProtocolViolation e) {
                fail(new LinkError(e.condition(), e.description()), e.info(), EndCause.NODE);
            }
        } catch (RuntimeException | Error e) {
            failUnexpectedly(e);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
        if (thrown instanceof TlsFailure failure) {
            failures.report(failure);
            hangUp();
        } else if (thrown instanceof IOException) {
            hangUp();
        } else {
            failUnexpectedly(thrown);
        }
    }

    private void failUnexpectedly(Throwable thrown) {
        // A clean-up that fails for a lasting reason is not tried for ever.
        if (!broken || thrown instanceof OutOfMemoryError) {
            breakOff();
        }
        try {
            fail(failures.reportUnexpected(thrown), null, EndCause.NODE);
        } catch (OutOfMemoryError again) {
            // The clean-up closes the connection once there is memory.
        }
    }

    private void breakOff() {
        broken = true;
        cleanup.request();
    }

    private void cleanUp() {
        closed = true;
        hangUp();
        releaseAll();
        connection.freeRemainingMemory();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event == Event.STOP && !closed) {
            stopping = true;
            suspensions++;
            timers.after(COMMIT_WAIT_MILLIS, this::stop);
        }
        if (event instanceof Event) {
            queueBatchEnd();
        }
    }

    private void stop() {
        close(new LinkError("amqp:connection:forced", "the listener is stopping"), null, EndCause.NODE);
    }

    @Override
    public void fail(LinkError error, @Nullable Map<Symbol, Object> info, EndCause why) {
        if (!closed) {
            failures.count(output.condition(error.condition(), error.description(), null)
                    .getDescription());
            close(error, info, why);
        }
    }

    /** Ends the links, says goodbye if the protocol has come far enough, and gives the client a moment to hang up. */
    @Override
    public void close(@Nullable LinkError error, @Nullable Map<Symbol, Object> info, EndCause why) {
        if (closed) {
            return;
        }
        closed = true;
        cause = why;
        timers.cancelAll();
        timers.after(LINGER_MILLIS, this::hangUp);
        if (error != null) {
            connection.closeControlLinksInDoubt(error.description());
        }
        connection.end(why);
        if (reader.speaksAmqp()) {
            connection.writeClose(error, info);
        }
        output.flush();
        socket.config().setAutoRead(true);
        socket.writeAndFlush(Unpooled.EMPTY_BUFFER)
                .addListener(written -> TlsLayer.endOutput(socket, socket::shutdownOutput));
    }

    private void hangUp() {
        socket.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (!closed) {
            closed = true;
            cause = broken ? EndCause.NODE : EndCause.CLIENT_LOST;
        }
        attempt(this::releaseAll);
    }

    private void releaseAll() {
        timers.cancelAll();
        connection.end(cause);
        backlog.release();
        output.release();
        if (unread != null) {
            unread.release();
            unread = null;
        }
    }
}
