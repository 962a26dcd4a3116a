package io.trunkline.amqp.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.trunkline.amqp.internal.tls.TlsFailure;
import io.trunkline.amqp.internal.tls.TlsLayer;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.engine.sasl.SaslOutcome;
import org.apache.qpid.protonj2.types.Symbol;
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

    /** How long a listener that stops waits for the outcomes of commits. */
    private static final int COMMIT_WAIT_MILLIS = 2000;

    /** What the listener tells its sockets. */
    enum Event {
        STOP,
        RULES_CHANGED
    }

    private final Shared shared;
    private final SocketChannel socket;
    private final Output output;
    private final FrameReader reader;
    private final Connection connection;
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

    Wire(Shared shared, SocketChannel socket) {
        this.shared = shared;
        this.socket = socket;
        InetSocketAddress address = socket.remoteAddress();
        String peer = address == null ? "unknown" : address.getHostString() + ":" + address.getPort();
        String host = address == null ? "" : address.getAddress().getHostAddress();
        output = new Output(socket, shared.memory());
        reader = new FrameReader(
                output, shared.limits().frameBytes(), shared.entry().needsLogin(), this::logIn);
        connection = new Connection(shared, this, output, reader::hasTimestamp);
        postBatchEnd = () -> socket.eventLoop().execute(() -> guard(this::resumeAndEndBatch));
        timers = new ConnectionTimers(this, output, shared.limits());
        failures = new ConnectionFailures(shared, peer, host);
        cleanup = shared.cleanups().new Cleanup(() -> execute(this::cleanUp));
    }

    String peer() {
        return failures.peer();
    }

    String host() {
        return failures.host();
    }

    private void logIn(String name, String password, Consumer<SaslOutcome> outcome) {
        suspendUntil(shared.guard().rules().logIn(name, password, host()), (user, failure) -> {
            if (user == null) {
                outcome.accept(SaslOutcome.SASL_TEMP);
                throw new Violation(AmqpError.RESOURCE_LIMIT_EXCEEDED, "a login could not be checked now");
            }
            if (shared.entry().needsLogin() && user.equals(Optional.of(Caller.ANONYMOUS))) {
                // Its cluster may be about to tell it of some.
                outcome.accept(SaslOutcome.SASL_TEMP);
                throw new Violation(
                        AmqpError.UNAUTHORIZED_ACCESS, "this node knows no users; see 'trunkline user add'");
            }
            user.ifPresent(admitted -> connection.loggedIn(admitted, name));
            outcome.accept(user.isPresent() ? SaslOutcome.SASL_OK : SaslOutcome.SASL_AUTH);
            reader.followSasl();
        });
    }

    /** Reads no further frame until the future has completed. */
    <T> void suspendUntil(CompletableFuture<T> future, BiConsumer<@Nullable T, @Nullable Throwable> next) {
        suspensions++;
        when(
                future,
                (value, failure) -> guard(() -> {
                    suspensions--;
                    next.accept(value, failure);
                }));
    }

    boolean isSuspended() {
        return suspensions > 0;
    }

    /** Goes on with the future's value or its failure, on the lane, even after the connection has closed. */
    <T> void when(CompletableFuture<T> future, BiConsumer<@Nullable T, @Nullable Throwable> next) {
        future.whenComplete((value, failure) -> execute(() -> next.accept(value, failure)));
    }

    /** Also after the connection has closed. */
    Future<?> after(int millis, Runnable work) {
        return socket.eventLoop().schedule(() -> perform(work), millis, MILLISECONDS);
    }

    /** As {@link #execute}. Completes when the work has been tried. */
    CompletableFuture<Void> submit(Runnable work) {
        var done = new CompletableFuture<Void>();
        execute(() -> {
            try {
                work.run();
            } finally {
                done.complete(null);
            }
        });
        return done;
    }

    /** From any thread: gives way to a newer connection with the same container id. */
    CompletableFuture<Void> displace() {
        return submit(() -> close(
                LinkError.locked("a newer connection has this container id"),
                Map.of(Symbol.valueOf("sole-connection-enforcement"), true),
                EndCause.NODE));
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        timers.awaitOpen(connection);
    }

    /** The client's timeout is 0 if it has none. */
    void startTimers(long clientTimeoutMillis) {
        timers.opened(connection, clientTimeoutMillis);
    }

    Future<?> every(long millis, Runnable check) {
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
                while (more && !closed && !isSuspended() && !output.isCongested()) {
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
            pause(isSuspended() || connection.waitsForMemory() || output.isCongested());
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
            socket.eventLoop().execute(() -> perform(work));
        } catch (RejectedExecutionException e) {
            LOG.log(Level.DEBUG, "The lane of the connection from {0} has stopped", peer());
        } catch (OutOfMemoryError e) {
            breakOff();
            throw e;
        }
    }

    private void perform(Runnable work) {
        attempt(work);
        if (closed) {
            // No batch will end any more, and messages that were still on their way may have freed memory.
            connection.intake.endBatch();
        }
        queueBatchEnd();
    }

    /** Puts the end of the batch behind whatever else waits for the lane. */
    void queueBatchEnd() {
        if (!batchEndQueued && !closed) {
            batchEndQueued = true;
            attempt(postBatchEnd);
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
            if (stopping && !connection.transactions.awaitsOutcomes()) {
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
            } catch (Violation e) {
                fail(e.error(), e.info(), EndCause.NODE);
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
        close(
                new LinkError(ConnectionError.CONNECTION_FORCED.toString(), "the listener is stopping"),
                null,
                EndCause.NODE);
    }

    void fail(LinkError error, @Nullable Map<Symbol, Object> info, EndCause why) {
        if (!closed) {
            failures.count(output.condition(error).getDescription());
            close(error, info, why);
        }
    }

    /** Ends the links, says goodbye if the protocol has come far enough, and gives the client a moment to hang up. */
    void close(@Nullable LinkError error, @Nullable Map<Symbol, Object> info, EndCause why) {
        if (closed) {
            return;
        }
        closed = true;
        cause = why;
        timers.cancelAll();
        timers.after(LINGER_MILLIS, this::hangUp);
        if (error != null) {
            connection.transactions.closeControlLinksInDoubt(error.description());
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
        output.release();
        if (unread != null) {
            unread.release();
            unread = null;
        }
    }
}
