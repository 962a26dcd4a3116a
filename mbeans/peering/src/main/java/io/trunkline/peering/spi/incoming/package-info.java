/** The destination's side of carried links. It acts for the other node's clients, within this node's memory. */
@NullMarked
package io.trunkline.peering.spi.incoming;

import org.jspecify.annotations.NullMarked;
