package io.trunkline.client.internal;

import io.trunkline.client.TrunklineException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.client.Message;

/** Publishes a message once a period, whatever became of the last. */
public final class HeartbeatSender extends Worker {
    private final Outbox outbox;
    private final Duration period;
    private final Supplier<Message<?>> beats;

    private HeartbeatSender(ClientContext context, String channel, Duration period, Supplier<Message<?>> beats) {
        super(context, "heartbeat of " + channel);
        this.outbox = context.keyedOutbox(channel);
        this.period = period;
        this.beats = beats;
    }

    /** Throws if the first is not accepted. */
    public static HeartbeatSender start(
            ClientContext context, String channel, Duration period, Supplier<Message<?>> beats) {
        var sender = new HeartbeatSender(context, channel, period, beats);
        sender.beat();
        sender.launch();
        return sender;
    }

    private void beat() {
        Failures.join(outbox.send(link -> beats.get(), new Deadline(context.timeout, this::isStopped)));
    }

    @Override
    void work() {
        boolean failing = false;
        for (var due = new Deadline(period, this::isStopped); ; ) {
            due.runOut();
            if (isStopped() || Thread.currentThread().isInterrupted()) {
                return;
            }
            due = new Deadline(period, this::isStopped);
            try {
                beat();
                failing = false;
            } catch (TrunklineException e) {
                if (!failing && !isStopped()) {
                    ClientContext.LOG.log(Level.WARNING, "Heartbeats are failing: {0}", e.getMessage());
                }
                failing = true;
            }
        }
    }
}
