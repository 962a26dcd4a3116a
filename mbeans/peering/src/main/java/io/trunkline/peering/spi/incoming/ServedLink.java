package io.trunkline.peering.spi.incoming;

import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.link.LinkHandle;
import org.jspecify.annotations.Nullable;

/** Stands in for the client of another node. The peer's frames come on its lane, and the destination calls from any thread. */
abstract class ServedLink {
    final PeerOutput peer;
    final LinkFrame.Open open;
    final LinkHandle handle;

    private final Runnable forget;
    private boolean attached;
    private boolean ended;

    ServedLink(PeerOutput peer, LinkFrame.Open open, Runnable forget) {
        this.peer = peer;
        this.open = open;
        this.forget = forget;
        handle = new LinkHandle(error -> peer.lane.execute(() -> abort(error)));
    }

    /** Throws {@link IllegalArgumentException} for a frame that breaks the protocol. The destination trusts what is passed on. */
    abstract void take(LinkFrame.OfLink frame, @Nullable Transaction transaction);

    abstract void detach(EndCause cause, long firstUnsent);

    /** Gives back the memory that it holds. It may be called again. */
    void release() {}

    final void check(boolean rule, String breach) {
        LinkFrame.check(open.link(), rule, breach);
    }

    /** Due once it can take frames. */
    final void opened(long position, boolean transactional) {
        boolean late;
        synchronized (this) {
            attached = true;
            late = ended;
        }
        if (late) {
            detach(EndCause.NODE, 0);
        } else {
            peer.tell(new LinkFrame.Opened(
                    open.link(), peer.host.storeKey(open.request().address()), position, transactional));
        }
    }

    /** On the lane. */
    final void leave(EndCause cause, long firstUnsent) {
        if (end() && !peer.host.isOver()) {
            detach(cause, firstUnsent);
        }
    }

    /** On the lane. This node ends it, and tells both the client and the destination. */
    final void abort(LinkError error) {
        peer.tell(new LinkFrame.Closed(open.link(), error));
        leave(EndCause.NODE, Long.MAX_VALUE);
    }

    public final void closed(LinkError error) {
        release();
        peer.tell(new LinkFrame.Closed(open.link(), error));
        peer.lane.execute(this::end);
    }

    /** Returns whether it was attached until now. */
    private boolean end() {
        boolean wasAttached;
        synchronized (this) {
            if (ended) {
                return false;
            }
            ended = true;
            wasAttached = attached;
        }
        forget.run();
        release();
        handle.ended().complete(null);
        return wasAttached;
    }
}
