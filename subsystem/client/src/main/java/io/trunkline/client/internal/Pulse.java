package io.trunkline.client.internal;

import io.trunkline.client.TrunklineException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.client.Message;

/** Publishes a message once a period, whatever became of the last. */
public final class Pulse extends Worker {
    private final Outbox outbox;
    private final Duration period;
    private final Supplier<Message<?>> beats;

    private Pulse(Core core, String channel, Duration period, Supplier<Message<?>> beats) {
        super(core, "heartbeat of " + channel);
        this.outbox = core.keyedOutbox(channel);
        this.period = period;
        this.beats = beats;
    }

    /** Throws if the first is not accepted. */
    public static Pulse start(Core core, String channel, Duration period, Supplier<Message<?>> beats) {
        var pulse = new Pulse(core, channel, period, beats);
        pulse.beat();
        pulse.launch();
        return pulse;
    }

    private void beat() {
        Failures.join(outbox.send(line -> beats.get(), new Patience(core.timeout, this::isStopped)));
    }

    @Override
    void work() {
        boolean failing = false;
        for (var due = new Patience(period, this::isStopped); ; ) {
            due.runOut();
            if (isStopped() || Thread.currentThread().isInterrupted()) {
                return;
            }
            due = new Patience(period, this::isStopped);
            try {
                beat();
                failing = false;
            } catch (TrunklineException e) {
                if (!failing && !isStopped()) {
                    Core.LOG.log(Level.WARNING, "Heartbeats are failing: {0}", e.getMessage());
                }
                failing = true;
            }
        }
    }
}
