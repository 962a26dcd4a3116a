/** How the router and replication take part in the node directory. */
@NullMarked
package io.trunkline.peering.spi.directory;

import org.jspecify.annotations.NullMarked;
