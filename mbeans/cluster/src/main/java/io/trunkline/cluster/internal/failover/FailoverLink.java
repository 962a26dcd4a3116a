package io.trunkline.cluster.internal.failover;

import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A client's link to a clustered store, which it opens again with each leader. It belongs to the gateway's lane. */
abstract class FailoverLink {
    private static final long PATIENCE_MILLIS = 30_000;

    final LinkContext context;
    final Uplink uplink;
    final long number;
    final Attach request;
    /** Completes when the leader has been told of its end, or never will be. */
    final CompletableFuture<Void> gone = new CompletableFuture<>();

    private final Client client;
    /** The gateway's links by number, which has this one until it ends. */
    private final Map<Long, FailoverLink> links;

    private long storeKey;
    private long waitsSinceMillis;
    private boolean attached;
    private boolean open;
    private boolean detached;

    FailoverLink(LinkContext context, long number, Attach request, Client client, Map<Long, FailoverLink> links) {
        this.context = context;
        this.links = links;
        uplink = context.uplink;
        waitsSinceMillis = uplink.nowMillis();
        this.number = number;
        this.request = request;
        this.client = client;
    }

    final boolean hasEnded() {
        return !links.containsKey(number);
    }

    /** Tells the client, once. */
    abstract void attachClient();

    abstract GatewayFrame.Open opening(boolean mayCreate, long formerStoreKey);

    /** Sends what has waited. */
    abstract void resume(long position);

    /** What was on its way, in either direction, may be lost. */
    abstract void interrupt();

    abstract void receive(GatewayFrame.OfLink frame);

    /** An application in the node must be able to start before the other voters have. */
    final void begin(boolean led) {
        if (led) {
            open();
        } else if (request.caller().user().equals(Caller.NODE)) {
            attachOnce();
        }
    }

    private void attachOnce() {
        if (!attached) {
            attached = true;
            attachClient();
        }
    }

    final void open() {
        uplink.tell(opening(context.autoCreate.getAsBoolean(), storeKey));
    }

    final boolean isOpen() {
        return open;
    }

    final boolean isDetached() {
        return detached;
    }

    final void take(GatewayFrame.OfLink frame) {
        if (frame instanceof GatewayFrame.Opened opened) {
            open = true;
            storeKey = opened.storeKey();
            attachOnce();
            resume(opened.position());
        } else if (frame instanceof GatewayFrame.Closed closed) {
            close(closed.error());
        } else {
            receive(frame);
        }
    }

    final void cut() {
        waitsSinceMillis = open ? uplink.nowMillis() : waitsSinceMillis;
        open = false;
        interrupt();
    }

    /** The client has gone. What it left undone still waits for a leader, though not for ever. */
    final void leave() {
        detached = true;
        waitsSinceMillis = uplink.nowMillis();
    }

    final void expire() {
        if ((!attached || detached) && uplink.nowMillis() - waitsSinceMillis > PATIENCE_MILLIS) {
            close(LinkError.stopped(uplink.unavailable()));
        }
    }

    /** It will hear nothing more from a leader. */
    abstract void abandon(String reason);

    /** It has ended, and gives its memory back. */
    abstract void release();

    final void close(LinkError error) {
        abandon(error.description());
        end();
        if (!detached) {
            detached = true;
            client.closed(error);
        }
    }

    final void end() {
        open = false;
        if (links.remove(number) != null) {
            release();
        }
        gone.complete(null);
    }
}
