/**
 * The connections to other routers: connecting, the handshake, heartbeats, and taking turns to write. The protocols
 * that share a connection are registered with it, and are in other packages.
 */
@NullMarked
package io.trunkline.router.internal.neighbour;

import org.jspecify.annotations.NullMarked;
