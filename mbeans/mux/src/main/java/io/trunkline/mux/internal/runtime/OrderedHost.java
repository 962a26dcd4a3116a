package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.WriteRefusedException;
import io.trunkline.mux.internal.runtime.ordered.OrderedDelivery;
import io.trunkline.mux.internal.runtime.ordered.OrderedSender;
import io.trunkline.mux.internal.runtime.ordered.RecordOrigin;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.spi.ordered.OrderedLog;
import io.trunkline.mux.spi.ordered.OrderedLogs;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jgroups.Message;
import org.jgroups.StateTransferException;
import org.jgroups.blocks.RequestCorrelator;
import org.jspecify.annotations.Nullable;

/** One open log of an ordered service, joined to the connection that has its views and unicasts. It outlasts a restart of the stack. */
final class OrderedHost {
    private static final Duration UNTIL_CLOSED = Duration.ofDays(3_650);

    final boolean hasState;
    final OrderedLog log;
    private final String label;
    private final OrderedDelivery delivery;
    private final OrderedSender sender;
    private final Consumer<OrderedHost> whenStopped;
    private volatile ServiceConnection connection;
    private volatile String stopReason = "";

    // Guarded by the channel's lock.
    private boolean closed;

    /**
     * Opens the log. Nothing is delivered before {@link #resume()}.
     *
     * @param whenStopped is called off the callbacks' thread if the host stops by itself
     */
    OrderedHost(
            OrderedLogs logs,
            MuxChannel channel,
            Supplier<@Nullable RequestCorrelator> correlators,
            ServiceConnection first,
            boolean hasState,
            Consumer<OrderedHost> whenStopped) {
        this.hasState = hasState;
        this.whenStopped = whenStopped;
        connection = first;
        label = first.application.label;
        first.unicasts.hold();
        first.counters.stateWantedNanos = System.nanoTime();
        delivery = new OrderedDelivery(
                channel,
                correlators,
                first.application,
                first.counters,
                new OrdinaryStateImport(() -> connection),
                this::stopped);
        log = logs.open(
                first.group.settings.logStack(channel.getStackName()),
                first.id,
                hasState,
                origin(first, channel.getName()),
                delivery);
        sender = new OrderedSender(log, channel, first.application, first.counters);
    }

    private static byte[] origin(ServiceConnection connection, String name) {
        return RecordOrigin.encode(connection.addresses.own(connection.self), name);
    }

    // Life cycle

    /** Keeps deliveries back, since the stack is about to restart. */
    void pause() {
        delivery.callbacks.hold();
    }

    /** Goes on with the restarted stack's connection. */
    void moveTo(ServiceConnection next, String name) {
        connection = next;
        log.setOrigin(origin(next, name));
    }

    /** The connection has its first view. Multicasts flow from here on, and unicasts once the host is ready. */
    void resume() {
        delivery.callbacks.release();
        ServiceConnection current = connection;
        MuxThreads.POOL.execute(() -> {
            try {
                if (log.awaitReady(UNTIL_CLOSED)) {
                    current.unicasts.release();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private void stopped(String reason) {
        connection.unicasts.hold();
        connection.counters.lastProblem = reason;
        stopReason = reason;
        MuxThreads.POOL.execute(() -> whenStopped.accept(this));
    }

    void retire() {
        log.retire();
        delivery.retire();
    }

    void close() {
        if (!closed) {
            closed = true;
            try {
                log.close();
            } finally {
                delivery.close();
            }
        }
    }

    /** Empty unless the host has stopped by itself. */
    String stopReason() {
        return stopReason;
    }

    boolean hasStopped() {
        return !stopReason.isEmpty();
    }

    // Messages

    /** Returns false for a unicast, which is the connection's to send. */
    boolean send(Message message) throws InterruptedException {
        refuseIfStopped();
        if (message.getDest() != null) {
            return false;
        }
        sender.send(message);
        return true;
    }

    CompletableFuture<@Nullable Object> submit(Message message) throws InterruptedException {
        if (message.getDest() != null) {
            throw new IllegalArgumentException(label + " orders only multicasts, and this message is addressed to "
                    + message.getDest() + "; leave the destination null, or use send()");
        }
        return hasStopped() ? CompletableFuture.failedFuture(refusal()) : sender.submit(message);
    }

    void barrier() throws InterruptedException {
        refuseIfStopped();
        OrderedSender.await(log.barrier());
    }

    private void refuseIfStopped() {
        if (hasStopped()) {
            throw refusal();
        }
    }

    private WriteRefusedException refusal() {
        return new WriteRefusedException(
                label + " has stopped on this node (" + stopReason + "); deploy it again, or call connect()");
    }

    // State

    /** Waits for as long as the host catches up. */
    void awaitState(long timeoutMillis) throws InterruptedException, StateTransferException {
        long patienceMillis = timeoutMillis > 0
                ? timeoutMillis
                : connection.group.settings.limits().transferTimeoutMillis();
        long seen;
        do {
            seen = log.progress().appliedIndex();
            if (log.awaitReady(Duration.ofMillis(patienceMillis))) {
                return;
            }
        } while (log.progress().appliedIndex() != seen);
        String problem = problem();
        throw new StateTransferException(label + " got no state: "
                + (problem.isEmpty()
                        ? "it made no progress for " + patienceMillis + " ms, or was disconnected"
                        : problem));
    }

    String problem() {
        return hasStopped() ? stopReason : log.problem();
    }
}
