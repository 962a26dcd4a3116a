package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;

/** A link that passes through the core, from its attach to its end. */
abstract class CoreLink extends Batched {
    /** What management shows of it. */
    record Figures(String kind, long credit, long waiting, long unsettled) {}

    private static final int LINK_BYTES = 1024;

    final Attach request;
    final boolean subscriber;
    final long serial;
    long deliveries;
    private boolean ended;

    CoreLink(Core core, Attach request, boolean subscriber) {
        super(core);
        this.request = request;
        this.subscriber = subscriber;
        serial = core.nextSerial();
    }

    final void enlist() {
        core.links.add(this);
        core.charge(LINK_BYTES);
    }

    /** Returns whether it was still open. */
    final boolean end() {
        if (ended) {
            return false;
        }
        ended = true;
        core.links.remove(this);
        core.linkRoutes.loads().remove(this);
        core.charge(-LINK_BYTES);
        return true;
    }

    final boolean isEnded() {
        return ended;
    }

    /** From any thread. The action is dropped if the link has ended by then. */
    final void whileOpen(Actions.Group group, Runnable action) {
        core.actions.submit(group, () -> {
            if (!ended) {
                action.run();
            }
        });
    }

    /** Ends it from the router's side, if it is open. */
    abstract void close(LinkError error);

    abstract Figures figures();
}
