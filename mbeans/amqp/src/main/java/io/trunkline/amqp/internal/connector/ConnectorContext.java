package io.trunkline.amqp.internal.connector;

import io.netty.channel.EventLoop;
import io.trunkline.amqp.internal.limits.DroppedMessages;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.network.ExternalBroker;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** What a connector's links and successive connections have in common: its settings, its lane and its counters. */
final class ConnectorContext {
    private static final int LONGEST_ERROR_CHARS = 500;

    final ExternalBroker.Settings settings;
    final ConnectorTimeouts timeouts;
    final MemoryBudget memory;
    final EventLoop lane;
    final DroppedMessages dropped = new DroppedMessages();
    final AtomicInteger links = new AtomicInteger();

    ConnectorContext(
            ExternalBroker.Settings settings, ConnectorTimeouts timeouts, MemoryBudget memory, EventLoop lane) {
        this.settings = settings;
        this.timeouts = timeouts;
        this.memory = memory;
        this.lane = lane;
    }

    /** Returns false if the lane has stopped. */
    boolean execute(Runnable work) {
        try {
            lane.execute(work);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    /** A broker's words go into logs and attributes. */
    String printable(String text) {
        String safe = settings.password().isEmpty() ? text : text.replace(settings.password(), "***");
        return safe.substring(0, Math.min(safe.length(), LONGEST_ERROR_CHARS)).replaceAll("\\p{Cc}", "?");
    }

    void refuse(Client client, LinkError error) {
        links.decrementAndGet();
        client.closed(error);
    }

    LinkError loss(String reason) {
        return LinkError.stopped("the " + settings + " has no connection: " + printable(reason));
    }
}
