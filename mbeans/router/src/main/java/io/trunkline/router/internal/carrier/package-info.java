/**
 * Carries whole links to other routers, hop by hop, by the protocol of the peering module. The core chooses a link's way and
 * keeps an entry for it. Its messages stay on the lanes of the connections.
 */
@NullMarked
package io.trunkline.router.internal.carrier;

import org.jspecify.annotations.NullMarked;
