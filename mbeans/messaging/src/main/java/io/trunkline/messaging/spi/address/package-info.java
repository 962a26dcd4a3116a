/** A node's address space, and what the router and the broker offer through it. */
@NullMarked
package io.trunkline.messaging.spi.address;

import org.jspecify.annotations.NullMarked;
