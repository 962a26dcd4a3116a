package io.trunkline.client.internal;

import io.trunkline.client.TrunklineException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.DeliveryMode;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;

/** Hands an address's deliveries to a reader, and attaches again whenever the link is lost. */
public final class Feed extends Worker {
    /** Called on the feed's thread only. */
    public interface Reader {
        /** If it throws, the link is given up and attached again. */
        void take(Delivery delivery) throws ClientException;

        /** Called after each delivery, and often while attached and idle. */
        default void tick() {}

        /** The link was lost, or could not be attached again for a new reason. */
        default void interrupted(TrunklineException cause) {}

        /** The last call. */
        default void ended() {}
    }

    private static final int PREFETCH = 1_000;

    /** A link that lasted this long was healthy, so the next attempt comes quickly. */
    private static final Duration HEALTHY = Duration.ofSeconds(2);

    private final String name;
    private final String source;
    private final ReceiverOptions options;
    private final Reader reader;
    private final Backoff backoff = new Backoff();
    private volatile AttachedLink<Receiver> attached;
    private volatile @Nullable TrunklineException failure;

    private Feed(ClientContext context, String name, String query, ReceiverOptions options, Reader reader) {
        super(context, "reader of " + name);
        this.name = name;
        this.source = name + query;
        this.options = options.openTimeout(context.timeout.toMillis());
        this.reader = reader;
        attached = attach();
    }

    /** Reads a channel, whose events need no acknowledgement. Throws if the first attach fails. */
    public static Feed ofChannel(ClientContext context, String name, String query, Reader reader) {
        var options = new ReceiverOptions().creditWindow(PREFETCH).deliveryMode(DeliveryMode.AT_MOST_ONCE);
        options.sourceOptions().capabilities("topic");
        return started(new Feed(context, name, query, options, reader));
    }

    /** Takes one ahead, so that a queue shares its work evenly. The reader settles each. */
    public static Feed ofWork(ClientContext context, String name, Reader reader) {
        var options = new ReceiverOptions().creditWindow(1).autoAccept(false);
        options.sourceOptions().defaultOutcome(DeliveryState.released());
        return started(new Feed(context, name, "", options, reader));
    }

    private static Feed started(Feed feed) {
        feed.launch();
        return feed;
    }

    private AttachedLink<Receiver> attach() {
        return AttachedLink.open(
                context.connector,
                "cannot subscribe to '" + name + "'",
                session -> session.openReceiver(source, options),
                new Deadline(context.timeout, this::isStopped));
    }

    /** Whether it is attached on the same connection as that link. */
    public boolean isAttachedBeside(AttachedLink<?> other) {
        AttachedLink<Receiver> current = attached;
        return current.isOpen() && current.attempt.equals(other.attempt);
    }

    /** Why it last lost its link, or failed to get another. */
    public @Nullable TrunklineException lastFailure() {
        return failure;
    }

    @Override
    void work() {
        try {
            while (isWanted()) {
                var health = new Deadline(HEALTHY, () -> false);
                read();
                if (health.isOver()) {
                    backoff.reset();
                }
                reattach();
            }
        } finally {
            stop();
            reader.ended();
            new Deadline(ClientContext.GRACE, context::isClosed).until(attached.close());
        }
    }

    private boolean isWanted() {
        return !isStopped() && !Thread.currentThread().isInterrupted();
    }

    private void read() {
        try {
            while (isWanted()) {
                Delivery delivery = attached.link.receive(Deadline.SLICE_MILLIS, TimeUnit.MILLISECONDS);
                if (delivery != null && isWanted()) {
                    reader.take(delivery);
                }
                reader.tick();
            }
        } catch (ClientException | RuntimeException e) {
            attached.close();
            report(Failures.of("the subscription to '" + name + "' was interrupted", e));
        }
    }

    private void reattach() {
        while (isWanted()) {
            new Deadline(backoff.next(), this::isStopped).runOut();
            try {
                if (isWanted()) {
                    attached = attach();
                }
                return;
            } catch (TrunklineException e) {
                TrunklineException last = failure;
                if (last == null || !Objects.equals(last.getMessage(), e.getMessage())) {
                    report(e);
                }
            }
        }
    }

    private void report(TrunklineException cause) {
        if (isWanted()) {
            failure = cause;
            ClientContext.LOG.log(Level.WARNING, "{0}; trying again", cause.getMessage());
            reader.interrupted(cause);
        }
    }
}
