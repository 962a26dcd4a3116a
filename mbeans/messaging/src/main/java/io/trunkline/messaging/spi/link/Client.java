package io.trunkline.messaging.spi.link;

import io.trunkline.messaging.spi.outcome.LinkError;

/** A client's end of a link. */
public sealed interface Client permits Publisher, Subscriber {
    /** The link is refused, or ended by its destination. Nothing follows. */
    void closed(LinkError error);
}
