package io.trunkline.router.internal.carrier;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.peering.spi.link.LinkHandle;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.link.CoreLink;
import io.trunkline.router.internal.link.CoreLinkContext;

/** What the core keeps of one end of a carried link: enough to list it, count it, check its rights and close it. */
final class CarriedLinkEntry extends CoreLink {
    private final String kind;
    private final LinkHandle handle;
    private final boolean checked;

    /** It is {@code checked} if it has come from another router to a destination on this one. */
    CarriedLinkEntry(
            CoreLinkContext context, Attach request, Client client, String kind, LinkHandle handle, boolean checked) {
        super(context, request, client instanceof Subscriber);
        this.kind = kind;
        this.handle = handle;
        this.checked = checked;
    }

    /** The step runs on the core when the link has ended. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void keep(Runnable ended) {
        enlist();
        handle.ended().thenRun(() -> context.actions().submit(CoreActions.Group.LINKS, () -> {
            end();
            ended.run();
        }));
    }

    @Override
    public boolean isCheckedByCore() {
        return checked;
    }

    @Override
    public void close(LinkError error) {
        if (end()) {
            handle.close(error);
        }
    }

    @Override
    protected void flush() {}

    @Override
    protected Figures figures() {
        deliveries = handle.messages();
        return new Figures(kind, handle.credit(), 0, handle.unsettled());
    }
}
