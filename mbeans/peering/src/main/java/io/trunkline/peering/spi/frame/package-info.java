/** What two nodes tell each other about links and transactions, and the connection that takes those frames. */
@NullMarked
package io.trunkline.peering.spi.frame;

import org.jspecify.annotations.NullMarked;
