package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.RouterTarget;
import io.trunkline.peering.spi.link.LinkHandle;
import io.trunkline.security.spi.Caller;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The client's end of a carried link. After a failover it opens again on the next connection. It belongs to one lane. */
abstract class OutgoingLink {
    private static final long PATIENCE_MILLIS = 30_000;

    /** What every kind of link is made from. {@code forget} takes it from its lane's links. */
    record Origin(
            LinkContext context,
            long number,
            Attach request,
            @Nullable RouterTarget target,
            LinkHandle handle,
            Runnable forget) {}

    final LinkContext context;
    final long number;
    final Attach request;
    final @Nullable RouterTarget target;
    final LinkHandle handle;

    private final Runnable forget;
    private final Consumer<LinkError> closed;
    private volatile boolean transactional;
    private long storeKey;
    private long waitsSinceMillis;
    private boolean attached;
    private boolean open;
    private boolean detached;
    private boolean ended;

    OutgoingLink(Origin origin, Consumer<LinkError> closed) {
        context = origin.context();
        number = origin.number();
        request = origin.request();
        target = origin.target();
        handle = origin.handle();
        forget = origin.forget();
        this.closed = closed;
        waitsSinceMillis = context.nowMillis();
        // A client may attach before there is a leader, which has nothing but stores.
        transactional = resumes();
    }

    /** Tells the client, once. */
    abstract void attachClient();

    abstract LinkFrame.Open opening(boolean mayCreate, long formerStoreKey);

    /** Sends what has waited. */
    void resume(long position) {}

    /** What was on its way, in either direction, may be lost. */
    void interrupt() {}

    /** Throws {@link IllegalArgumentException} for a frame that breaks the protocol. */
    abstract void receive(LinkFrame.OfLink frame);

    /** It will hear nothing more from the peer. */
    void abandon(String reason) {}

    /** It has ended, and gives its memory back. */
    void release() {}

    /** An application in the node must be able to start before the other voters have. */
    final void begin(boolean mayOpen) {
        if (mayOpen) {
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
        context.tell(opening(context.failover != null && context.failover.mayCreate(), storeKey));
    }

    /** Whether it outlives a connection. */
    final boolean resumes() {
        return context.failover != null;
    }

    final boolean isTransactional() {
        return transactional;
    }

    final boolean isOpen() {
        return open;
    }

    final boolean isDetached() {
        return detached;
    }

    final boolean hasEnded() {
        return ended;
    }

    final void take(LinkFrame.OfLink frame) {
        if (frame instanceof LinkFrame.Opened opened) {
            check(!open, "it is opened twice");
            open = true;
            storeKey = opened.storeKey();
            transactional = opened.transactional();
            attachOnce();
            resume(opened.position());
        } else if (frame instanceof LinkFrame.Closed end) {
            close(end.error());
        } else {
            check(open, "it is used before it is opened");
            receive(frame);
        }
    }

    final void check(boolean rule, String breach) {
        LinkFrame.check(number, rule, breach);
    }

    final void cut() {
        waitsSinceMillis = open ? context.nowMillis() : waitsSinceMillis;
        open = false;
        interrupt();
    }

    /** The client has gone. What it left undone still waits for a connection, though not for ever. */
    final void leave() {
        detached = true;
        waitsSinceMillis = context.nowMillis();
    }

    final void expire(LinkPeer.Failover failover) {
        if ((!attached || detached) && context.nowMillis() - waitsSinceMillis > PATIENCE_MILLIS) {
            close(LinkError.stopped(failover.unavailable()));
        }
    }

    /** This node ends it, and tells both the client and the destination. */
    final void abort(LinkError error) {
        context.tell(new LinkFrame.Detach(number, EndCause.NODE, Long.MAX_VALUE));
        close(error);
    }

    final void close(LinkError error) {
        abandon(error.description());
        end();
        if (!detached) {
            detached = true;
            closed.accept(error);
        }
    }

    final void end() {
        open = false;
        if (!ended) {
            ended = true;
            forget.run();
            release();
            handle.ended().complete(null);
        }
    }
}
