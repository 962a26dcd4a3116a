package io.trunkline.router.internal.link;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.batch.BatchedPart;
import io.trunkline.router.internal.batch.CoreActions;
import java.util.Map;

/** A link that passes through the core, from its attach to its end. */
public abstract class CoreLink extends BatchedPart {
    /** What management shows of it. */
    public record Figures(String kind, long credit, long waiting, long unsettled) {}

    private static final int LINK_BYTES = 1024;

    protected final CoreLinkContext context;
    protected final Attach request;
    protected long deliveries;

    private final boolean subscriber;
    private final long serial;
    private boolean ended;

    protected CoreLink(CoreLinkContext context, Attach request, boolean subscriber) {
        super(context.flushes());
        this.context = context;
        this.request = request;
        this.subscriber = subscriber;
        serial = context.serials().getAsLong();
    }

    public final Attach request() {
        return request;
    }

    public final boolean isSubscriber() {
        return subscriber;
    }

    /** Whether the core must apply changed access lists to it, because no listener here knows it by this name. */
    public boolean isCheckedByCore() {
        return AddressSyntax.classOf(request.address()) != AddressClass.MOBILE;
    }

    public final void enlist() {
        context.open().add(this);
        context.memory().charge(LINK_BYTES);
    }

    /** Returns whether it was still open. */
    protected final boolean end() {
        if (ended) {
            return false;
        }
        ended = true;
        context.open().remove(this);
        context.memory().charge(-LINK_BYTES);
        return true;
    }

    protected final boolean isEnded() {
        return ended;
    }

    /** From any thread. The action is dropped if the link has ended by then. */
    protected final void whileOpen(CoreActions.Group group, Runnable action) {
        context.actions().submit(group, () -> {
            if (!ended) {
                action.run();
            }
        });
    }

    /** Ends it from the router's side, if it is open. */
    public abstract void close(LinkError error);

    protected abstract Figures figures();

    public final Map<String, Object> row() {
        return row(serial, request, subscriber, figures(), deliveries);
    }

    /** A link as management shows it, be it in the core or not. */
    public static Map<String, Object> row(
            long serial, Attach request, boolean subscriber, Figures figures, long deliveries) {
        return EntityType.LINK.row(
                "link-" + serial,
                figures.kind(),
                subscriber ? "out" : "in",
                request.address(),
                request.caller().description(),
                request.caller().user(),
                figures.credit(),
                figures.waiting(),
                figures.unsettled(),
                deliveries);
    }
}
