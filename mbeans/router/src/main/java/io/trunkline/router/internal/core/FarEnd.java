package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.wire.LinkRequest;
import io.trunkline.router.internal.wire.Op;

/** Stands in for a client of another router. */
abstract class FarEnd extends CoreLink {
    final Tunnel tunnel;
    private final boolean passing;

    FarEnd(Tunnel tunnel, LinkRequest request) {
        super(tunnel.peer.core, request.attach(), request.subscriber());
        this.tunnel = tunnel;
        passing = !request.target().equals(core.id);
    }

    abstract Client client();

    /** Detaches from the destination, and gives back its memory. */
    abstract void release(EndCause cause, long firstUnsent);

    /** Whether its destination is on a further router, whose access lists apply and not this one's. */
    final boolean isPassing() {
        return passing;
    }

    final String kind() {
        return "link from " + tunnel.peer.router();
    }

    final void leave(EndCause cause, long firstUnsent) {
        if (end()) {
            tunnel.peer.tunnels.forgetFar(tunnel);
            release(cause, firstUnsent);
        }
    }

    /** The destination has ended it. */
    public final void closed(LinkError error) {
        whileOpen(Actions.Group.LINKS, () -> close(error));
    }

    @Override
    final void close(LinkError error) {
        if (!isEnded()) {
            leave(EndCause.NODE, Long.MAX_VALUE);
            tunnel.send(Op.CLOSED, out -> out.error(error));
        }
    }
}
