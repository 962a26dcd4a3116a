/** The client's side of carried links. It keeps them going through a failover, if the peer is one that resumes links. */
@NullMarked
package io.trunkline.peering.spi.outgoing;

import org.jspecify.annotations.NullMarked;
