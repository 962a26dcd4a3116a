package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.outcome.LinkError;

/** The end of a tunnel that has the client, and what it hears from the far end. */
interface NearEnd {
    void attached();

    void close(LinkError error);
}
