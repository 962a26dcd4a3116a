package io.trunkline.amqp.internal;

import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** The timers that end with a connection: its handshake's, its heartbeats, and the check for a silent client. */
final class ConnectionTimers {
    private static final int CHECKS_PER_TIMEOUT = 4;

    private final Wire wire;
    private final Output output;
    private final Limits limits;
    private final List<Future<?>> timers = new ArrayList<>();
    private long flushesAtHeartbeat;

    /** Checks are counted in place of time, so that a pause of the node is not taken for the client's silence. */
    private int checksSinceRead;

    ConnectionTimers(Wire wire, Output output, Limits limits) {
        this.wire = wire;
        this.output = output;
        this.limits = limits;
    }

    void after(int millis, Runnable work) {
        timers.add(wire.after(millis, work));
    }

    void awaitOpen(Connection connection) {
        int millis = limits.handshakeTimeoutMillis();
        after(millis, () -> {
            if (!connection.isOpen()) {
                wire.fail(LinkError.overLimit("no open frame came within " + millis + " ms"), null, EndCause.NODE);
            }
        });
    }

    /** The client's timeout is 0 if it has none. */
    void opened(Connection connection, long clientTimeoutMillis) {
        checkWithin(clientTimeoutMillis, this::sendHeartbeatIfIdle);
        checkWithin(limits.idleTimeoutMillis(), this::checkSilence);
        checkWithin(limits.memoryWaitMillis(), connection::reviewMemory);
    }

    private void checkWithin(long timeoutMillis, Runnable check) {
        if (timeoutMillis > 0) {
            timers.add(wire.every((timeoutMillis + CHECKS_PER_TIMEOUT - 1) / CHECKS_PER_TIMEOUT, check));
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
        if (!wire.isSuspended() && ++checksSinceRead > CHECKS_PER_TIMEOUT) {
            String fault = "the client has " + (output.isCongested() ? "read" : "sent")
                    + " nothing for the idle timeout of " + limits.idleTimeoutMillis() + " ms";
            wire.fail(LinkError.overLimit(fault), null, EndCause.CLIENT_LOST);
        }
    }

    void cancelAll() {
        timers.forEach(timer -> timer.cancel(false));
    }
}
