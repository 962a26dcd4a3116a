package io.trunkline.amqp.internal.accepting;

import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.amqp.internal.limits.OutputBacklog;
import io.trunkline.amqpengine.spi.frame.AmqpFrameWriter;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.apache.qpid.protonj2.types.Symbol;
import org.jspecify.annotations.Nullable;

/** The timers that end with a connection: its handshake's, its heartbeats, and the check for a silent client. */
final class ConnectionTimers {
    private static final int CHECKS_PER_TIMEOUT = 4;

    /** The socket that is watched. */
    interface Socket {
        Future<?> after(int millis, Runnable work);

        Future<?> every(long millis, Runnable check);

        boolean isSuspended();

        void fail(LinkError error, @Nullable Map<Symbol, Object> info, EndCause why);
    }

    private final Socket socket;
    private final OutputBacklog backlog;
    private final AmqpFrameWriter output;
    private final ListenerLimits limits;
    private final List<Future<?>> timers = new ArrayList<>();
    private long flushesAtHeartbeat;

    /** Checks are counted in place of time, so that a pause of the node is not taken for the client's silence. */
    private int checksSinceRead;

    ConnectionTimers(Socket socket, AmqpFrameWriter output, OutputBacklog backlog, ListenerLimits limits) {
        this.backlog = backlog;
        this.socket = socket;
        this.output = output;
        this.limits = limits;
    }

    void after(int millis, Runnable work) {
        timers.add(socket.after(millis, work));
    }

    void awaitOpen(BooleanSupplier isOpen) {
        int millis = limits.handshakeTimeoutMillis();
        after(millis, () -> {
            if (!isOpen.getAsBoolean()) {
                socket.fail(LinkError.overLimit("no open frame came within " + millis + " ms"), null, EndCause.NODE);
            }
        });
    }

    /** The client's timeout is 0 if it has none. */
    void opened(long clientTimeoutMillis, Runnable reviewMemory) {
        checkWithin(clientTimeoutMillis, this::sendHeartbeatIfIdle);
        checkWithin(limits.idleTimeoutMillis(), this::checkSilence);
        checkWithin(limits.memoryWaitMillis(), reviewMemory);
    }

    private void checkWithin(long timeoutMillis, Runnable check) {
        if (timeoutMillis > 0) {
            timers.add(socket.every((timeoutMillis + CHECKS_PER_TIMEOUT - 1) / CHECKS_PER_TIMEOUT, check));
        }
    }

    private void sendHeartbeatIfIdle() {
        if (output.flushes() == flushesAtHeartbeat && output.hasRoom()) {
            output.heartbeat();
            output.flush();
        }
        flushesAtHeartbeat = output.flushes();
    }

    void heardClient() {
        checksSinceRead = 0;
    }

    private void checkSilence() {
        if (!socket.isSuspended() && ++checksSinceRead > CHECKS_PER_TIMEOUT) {
            String fault = "the client has " + (backlog.isCongested() ? "read" : "sent")
                    + " nothing for the idle timeout of " + limits.idleTimeoutMillis() + " ms";
            socket.fail(LinkError.overLimit(fault), null, EndCause.CLIENT_LOST);
        }
    }

    void cancelAll() {
        timers.forEach(timer -> timer.cancel(false));
    }
}
