package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.link.CoreLink;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.wire.RecordType;

/** Stands in for a client of another router. */
abstract class FarEnd extends CoreLink {
    final Tunnel tunnel;
    private final boolean passing;

    FarEnd(CoreLinkContext context, Tunnel tunnel, TunnelRequest request) {
        super(context, request.attach(), request.subscriber());
        this.tunnel = tunnel;
        passing = !request.target().equals(context.routerId());
    }

    abstract Client client();

    /** Detaches from the destination, and gives back its memory. */
    abstract void release(EndCause cause, long firstUnsent);

    /** Whether its destination is on a further router, whose access lists apply and not this one's. */
    final boolean isPassing() {
        return passing;
    }

    @Override
    public final boolean isCheckedByCore() {
        return !passing;
    }

    final String kind() {
        return "link from " + tunnel.connection.router();
    }

    final void leave(EndCause cause, long firstUnsent) {
        if (end()) {
            tunnel.ended();
            release(cause, firstUnsent);
        }
    }

    /** The destination has ended it. */
    public final void closed(LinkError error) {
        whileOpen(CoreActions.Group.LINKS, () -> close(error));
    }

    @Override
    public final void close(LinkError error) {
        if (!isEnded()) {
            leave(EndCause.NODE, Long.MAX_VALUE);
            tunnel.send(RecordType.CLOSED, out -> out.error(error));
        }
    }
}
